//! Writes a launch for a kernel that a program enqueues through the object model.
//!
//! Memory keeps its exact bytes, and takes its type from the kernel where that fits. Arguments whose bytes overlap, as a
//! buffer and its sub-buffer do, share them in the launch too.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::given::BYTES_KEY;
use super::image::{Addressing, Filter, SamplerSpec, constant_name, kind_name};
use super::values::{Census, Items, Members, lanes};
use super::{Contents, VERSION};
use crate::backend::{ArgumentValue, ImageDescription, MemoryRange};
use crate::cl::{Invocation, Number, Scalar, Unit, WorkSize};
use crate::compiler::builtins::ImageKind;
use crate::compiler::cuda::variables_of;
use crate::compiler::ir::Module;
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, Kernel};
use crate::compiler::texture::{SamplerBits, Wrapping};

/// All of a launch but the contents of its memory.
pub struct Capture {
    invocation: Invocation,
    /// `global`, and `local` and `offset` if the program gave them.
    sizes: Vec<(&'static str, Vec<u64>)>,
    blocks: Vec<Block>,
}

/// Bytes that one argument is given, or several that overlap.
struct Block {
    range: MemoryRange,
    /// The arguments' indices, in order.
    users: Vec<usize>,
}

/// Takes the name and the bytes of a buffer. If it puts them in a data file, it gives that file's name.
type Store<'a> = &'a mut dyn FnMut(&str, &[u8]) -> Option<String>;

impl Capture {
    pub fn new(invocation: Invocation, size: WorkSize) -> Self {
        let sizes = [("global", Some(size.global)), ("local", size.local), ("offset", size.offset)];
        let sizes = sizes.into_iter().filter_map(|(name, sizes)| Some((name, sizes?.to_vec()))).collect();
        Self { blocks: blocks_of(&invocation.arguments), invocation, sizes }
    }

    pub fn kernel(&self) -> &Kernel {
        &self.module().kernels[self.invocation.kernel]
    }

    /// The memory that the launch needs.
    pub fn ranges(&self) -> Vec<MemoryRange> {
        self.blocks.iter().map(|block| block.range).collect()
    }

    /// The launch's JSON. `contents` has the bytes of each of [`Self::ranges`].
    pub fn to_json(&self, contents: &[Vec<u8>], store: Store) -> String {
        let Invocation { units, arguments, profile, .. } = &self.invocation;
        let kernel = self.kernel();
        let mut args: Vec<_> = kernel.arguments.iter().zip(arguments).map(without_memory).collect();
        let mut buffers = Map::new();
        for (block, bytes) in self.blocks.iter().zip(contents) {
            let (first, name) = (block.users[0], &kernel.arguments[block.users[0]].name);
            let range_of = |index: usize| *arguments[index].memory_range().expect("a block's users are memory");
            let declared = match (&arguments[first], kernel.arguments[first].kind) {
                (ArgumentValue::Image(_, description), ArgumentKind::Image { kind, .. }) => {
                    image(kind, description, bytes)
                }
                _ => buffer(&block.users.iter().map(|&user| &kernel.arguments[user]).collect::<Vec<_>>(), bytes, store),
            };
            if block.users.iter().all(|&user| range_of(user) == block.range) {
                block.users.iter().for_each(|&user| args[user] = json!({ "sameAs": name }));
                args[first] = declared;
                continue;
            }
            let shared = format!("around_{name}");
            for &user in &block.users {
                let MemoryRange { offset, size, .. } = range_of(user);
                args[user] = json!({ "use": shared, "offset": offset - block.range.offset, "size": size });
            }
            buffers.insert(shared, declared);
        }

        let main = units.iter().position(|unit| unit.input().source.contains(&kernel.name)).unwrap_or(0);
        let others = units.iter().enumerate().filter(|(index, _)| *index != main);
        let link = others.map(|(_, unit)| unit_fields(unit).into_iter().collect::<Value>()).collect();
        let names = kernel.arguments.iter().map(|parameter| parameter.name.clone());
        let mut fields = vec![
            ("version", json!(VERSION)),
            ("about", json!(format!("Captured on {}", profile.name))),
            ("kernel", json!(kernel.name)),
        ];
        fields.extend(self.sizes.iter().map(|(name, sizes)| (*name, json!(sizes))));
        fields.extend([("language", json!(units[main].input().language())), ("needs", self.needs())]);
        fields.extend(unit_fields(&units[main]));
        fields.extend([("link", link), ("args", names.zip(args).collect()), ("buffers", buffers.into())]);
        // One field to a line, so that the sizes can be read above the data.
        let is_empty = |value: &Value| *value == json!([]) || *value == json!({}) || *value == json!("");
        let lines =
            fields.iter().filter(|(_, value)| !is_empty(value)).map(|(name, value)| format!("  \"{name}\": {value}"));
        format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n"))
    }

    fn module(&self) -> &Module {
        self.invocation.compilation.module.as_ref().expect("only a successful build has kernels")
    }

    /// A warning for each of the program's variables that the kernel uses, since an earlier one may have changed it.
    fn needs(&self) -> Value {
        let variables = variables_of(self.module(), self.invocation.kernel, &|_| false).into_iter();
        let need = |name: &str| {
            let message = format!("`{name}` starts with its initial value, whatever earlier kernels left in it");
            json!({ "field": "source", "message": message })
        };
        variables.map(|variable| need(&self.module().global(variable).name)).collect()
    }
}

fn blocks_of(arguments: &[ArgumentValue]) -> Vec<Block> {
    let is_image = |index: usize| matches!(arguments[index], ArgumentValue::Image(..));
    let ranges = arguments.iter().enumerate().filter_map(|(index, value)| Some((index, *value.memory_range()?)));
    let mut ranges: Vec<_> = ranges.collect();
    clscope_base::sort::sort_by_key(&mut ranges, |&(index, range)| (is_image(index), range.memory, range.offset));
    let mut blocks: Vec<Block> = Vec::new();
    for (index, own) in ranges {
        let overlaps = |Block { range, users }: &&mut Block| match is_image(index) {
            true => arguments[users[0]] == arguments[index],
            false => range.memory == own.memory && own.offset < range.offset + range.size,
        };
        match blocks.last_mut().filter(overlaps) {
            Some(Block { range, users }) => {
                range.size = range.size.max(own.offset + own.size - range.offset);
                users.insert(users.partition_point(|&user| user < index), index);
            }
            None => blocks.push(Block { range: own, users: vec![index] }),
        }
    }
    blocks
}

fn unit_fields(unit: &Unit) -> [(&'static str, Value); 3] {
    [("options", json!(unit.options)), ("source", json!(unit.input().source)), ("includes", json!(unit.headers()))]
}

fn raw(bytes: &[u8]) -> Value {
    json!({ BYTES_KEY: STANDARD.encode(bytes) })
}

/// Memory gives `null` here.
fn without_memory((parameter, value): (&Parameter, &ArgumentValue)) -> Value {
    match value {
        ArgumentValue::Local(bytes) => json!({ "local": bytes }),
        ArgumentValue::Sampler(bits) => json!({ "sampler": sampler(SamplerBits(*bits)) }),
        ArgumentValue::Bytes(bytes) => {
            let bytes = &bytes[..bytes.len().min(parameter.data_type.size as usize)];
            let contents = Contents { ty: parameter.data_type.clone(), bytes: bytes.to_vec() };
            // A NaN's bits, and the padding or the unions of a struct, would not survive as numbers.
            let is_nan = |number: Number| number.to_float().is_nan();
            match lanes(&contents.ty).filter(|_| !contents.numbers().any(is_nan)) {
                Some((_, 1)) => json!(contents.numbers().next()),
                Some(_) => json!(contents.numbers().collect::<Vec<_>>()),
                None => raw(bytes),
            }
        }
        ArgumentValue::Null | ArgumentValue::Buffer(_) | ArgumentValue::Image(..) => Value::Null,
    }
}

fn sampler(bits: SamplerBits) -> SamplerSpec {
    let addressing = match bits.wrappings()[0] {
        _ if bits.0 & SamplerBits::ADDRESSING == 0 => Addressing::None,
        Wrapping::Edge => Addressing::ClampToEdge,
        Wrapping::Border => Addressing::Clamp,
        Wrapping::Repeat => Addressing::Repeat,
        Wrapping::Mirror => Addressing::MirroredRepeat,
    };
    let filter = if bits.is_linear() { Filter::Linear } else { Filter::Nearest };
    SamplerSpec { normalized: bits.0 & 1 != 0, addressing, filter, ..SamplerSpec::default() }
}

fn image(kind: ImageKind, description: &ImageDescription, bytes: &[u8]) -> Value {
    let &ImageDescription { width, height, depth, array_size, channel_order, channel_type, .. } = description;
    let size = match kind {
        ImageKind::Image1d | ImageKind::Image1dBuffer => vec![width],
        ImageKind::Image1dArray => vec![width, array_size],
        ImageKind::Image2d | ImageKind::Image2dDepth => vec![width, height],
        ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => vec![width, height, array_size],
        ImageKind::Image3d => vec![width, height, depth],
    };
    let [order, data_type] = [channel_order, channel_type].map(constant_name);
    let mut image = json!({ "image": kind_name(kind), "size": size, "order": order, "type": data_type });
    if bytes.iter().any(|&byte| byte != 0) {
        image["data"] = raw(bytes);
    }
    image
}

/// The buffer has the type of its first user, unless its bytes are not whole elements of that or the users disagree.
fn buffer(users: &[&Parameter], bytes: &[u8], store: Store) -> Value {
    let scalar_of = |user: &Parameter| Census::of(&user.data_type, Members::All).slot.map(|slot| slot.scalar);
    let first = users[0];
    let do_agree = users.iter().all(|user| scalar_of(user) == scalar_of(first));
    let is_whole =
        |items: &Items| items.length.is_none() && items.stride > 0 && bytes.len().is_multiple_of(items.stride);
    match Items::of(&first.data_type).filter(is_whole).filter(|_| do_agree) {
        Some(items) if bytes.iter().all(|&byte| byte == 0) && items.ty.fields().is_empty() => {
            json!({ "length": items.count(bytes.len()) })
        }
        Some(_) => store(&first.name, bytes).map_or_else(|| raw(bytes), |file| json!({ "file": file })),
        None => {
            let scalar = scalar_of(first).filter(|scalar| do_agree && bytes.len().is_multiple_of(scalar.size()));
            json!({ "buffer": scalar.unwrap_or(Scalar::UChar).name(), "data": raw(bytes) })
        }
    }
}
