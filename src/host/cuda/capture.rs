//! Writes one of a program's launches as an ordinary launch, with its arguments and memory as they were just before it.
//!
//! A buffer stands where its pointer is. If several pointers lead to it, or one leads past its start, it is in `buffers`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::Call;
use super::commands::Work;
use super::launch::Configuration;
use crate::limits::MAX_CAPTURED_BYTES;
use crate::memory::BlockId;
use crate::stop::Attempt;
use clscope::cl::{Number, Scalar, SharedBytes, Source, TextureDescription};
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::GlobalId;
use clscope::compiler::kernel::{ArgumentKind, DataType, Shape};
use clscope::launch::{self, Contents};

/// A larger buffer of structs is given as bytes, since objects take many times the room.
const MAX_STRUCT_BYTES: usize = 1 << 20;

/// JSON, in which arrays of numbers stay packed.
#[derive(Debug)]
pub enum Captured {
    Null,
    Bool(bool),
    Number(Scalar, Number),
    Text(String),
    List(Vec<Captured>),
    Object(Vec<(String, Captured)>),
    /// The `data` of these contents.
    Data(Contents),
}

impl Serialize for Captured {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(Scalar::Long | Scalar::ULong, number) => serializer.collect_str(number),
            Self::Number(_, number) => number.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name, value))),
            Self::Data(contents) => contents.data().serialize(serializer),
        }
    }
}

fn whole(number: u64) -> Captured {
    Captured::Number(Scalar::UInt, Number::Integer(number.into()))
}

fn text(text: &str) -> Captured {
    Captured::Text(text.to_owned())
}

fn object<const COUNT: usize>(fields: [(&str, Captured); COUNT]) -> Vec<(String, Captured)> {
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

struct Buffer {
    name: String,
    /// Filled in when the read ends.
    read: SharedBytes,
    bytes: Vec<u8>,
    /// Present if it is a variable that a kernel uses.
    variable: Option<GlobalId>,
}

struct Inputs {
    kernel: usize,
    values: Vec<Vec<u8>>,
    configuration: Configuration,
    /// By address.
    buffers: BTreeMap<u64, Buffer>,
    /// By handle, with the address of the texels' buffer.
    textures: BTreeMap<u64, (u64, TextureDescription)>,
}

pub struct Capture {
    /// The launch's index, and the program.
    wanted: Option<(usize, Source)>,
    inputs: Option<Inputs>,
}

impl Capture {
    pub fn of(wanted: Option<(usize, Source)>) -> Self {
        Self { wanted, inputs: None }
    }
}

impl Call<'_> {
    /// If launch `index` is the wanted one, starts to read the blocks that it can reach.
    pub(super) fn capture_inputs(
        &mut self,
        index: usize,
        kernel: usize,
        values: &[Vec<u8>],
        configuration: Configuration,
        blocks: &[BlockId],
    ) -> Attempt<()> {
        if self.cuda.capture.wanted.as_ref().is_none_or(|(wanted, _)| *wanted != index) {
            return Ok(());
        }
        if blocks.iter().map(|&id| self.memory[id].size).sum::<u64>() > MAX_CAPTURED_BYTES {
            let limit = MAX_CAPTURED_BYTES >> 20;
            self.memory
                .mistakes
                .warn(format!("this launch is not captured, since its memory is more than {limit} MiB"));
            return Ok(());
        }
        let mut buffers = BTreeMap::new();
        for &id in blocks {
            let (buffer, Some(rows)) = (self.buffer(id)?, self.whole(id)) else { continue };
            let (event, read) = self.cuda.gpu.read(self.runtime, buffer, rows)?;
            self.submit_own(Work::Done(None), event);
            let variable = self.cuda.allocations[&id].variable.as_ref().and_then(|variable| variable.global);
            let name = self.memory[id].name.as_deref().unwrap_or("buffer").to_owned();
            buffers.insert(self.memory[id].address, Buffer { name, read, bytes: Vec::new(), variable });
        }
        let textures =
            self.cuda.textures.iter().map(|(&handle, it)| (handle, (self.memory[it.texels].address, it.description)));
        let textures = textures.collect();
        self.cuda.capture.inputs = Some(Inputs { kernel, values: values.to_vec(), configuration, buffers, textures });
        self.cuda.needs_results = true;
        Ok(())
    }
}

impl super::Cuda {
    pub fn captured(&mut self) -> Option<Captured> {
        let (mut inputs, (_, source)) = (self.capture.inputs.take()?, self.capture.wanted.take()?);
        inputs.buffers.values_mut().for_each(|buffer| buffer.bytes = buffer.read.take());
        let (module, Configuration { grid, block, shared }) = (self.gpu.module(), inputs.configuration);
        let kernel = &module.kernels[inputs.kernel];
        let mut writer = Writer { inputs: &inputs, uses: BTreeMap::new(), is_counting: true, shared: BTreeMap::new() };
        let write = |writer: &mut Writer| {
            let mut variables = Vec::new();
            for (&address, buffer) in &inputs.buffers {
                let Some(global) = buffer.variable.map(|id| module.global(id)) else { continue };
                variables
                    .extend(global.data_type.as_ref().map(|ty| (global.name.clone(), writer.pointer(address, ty))));
            }
            let arguments = kernel.arguments.iter().zip(&inputs.values).map(|(argument, bytes)| {
                let value = match (argument.kind, bytes.first_chunk()) {
                    (ArgumentKind::Pointer { .. }, Some(&address)) => {
                        writer.pointer(u64::from_le_bytes(address), &argument.data_type)
                    }
                    _ => writer.value(&argument.data_type, bytes),
                };
                (argument.name.clone(), value)
            });
            (arguments.collect(), variables)
        };
        write(&mut writer);
        writer.is_counting = false;
        let (arguments, variables) = write(&mut writer);

        let is_overloaded = module.kernels.iter().filter(|other| other.name == kernel.name).count() > 1;
        let symbol = kernel.cuda.as_ref().and_then(|cuda| cuda.symbol.as_ref()).filter(|_| is_overloaded);
        let sizes = |sizes: [u64; 3]| Captured::List(sizes.map(whole).into());
        let mut fields = object([
            ("version", whole(launch::VERSION.into())),
            ("source", text(&source.text)),
            ("fileName", text(&source.file_name)),
            ("language", text("cuda")),
            ("options", text(&self.gpu.options)),
            ("kernel", text(symbol.unwrap_or(&kernel.name))),
            ("grid", sizes(grid)),
            ("block", sizes(block)),
            ("shared", whole(shared)),
            ("args", Captured::Object(arguments)),
        ]);
        // A lambda's type has no name to write.
        if kernel.name.contains('<') && !kernel.name.contains("lambda") {
            fields.extend(object([("instantiate", Captured::List(vec![text(&kernel.name)]))]));
        }
        let headers = self.gpu.compilation.sources.files().iter().skip(1).filter(|file| !file.name.starts_with('<'));
        let headers = headers.map(|file| (file.name.clone(), text(&file.text))).collect();
        let parts =
            [("includes", headers), ("buffers", writer.shared.into_values().collect()), ("variables", variables)];
        let parts = parts.into_iter().filter(|(_, entries): &(_, Vec<_>)| !entries.is_empty());
        fields.extend(parts.map(|(name, entries)| (name.to_owned(), Captured::Object(entries))));
        Some(Captured::Object(fields))
    }
}

/// Goes over the launch twice: first to count the pointers to each buffer, and then to write.
struct Writer<'a> {
    inputs: &'a Inputs,
    /// By a buffer's address.
    uses: BTreeMap<u64, usize>,
    is_counting: bool,
    /// The entries of `buffers`, by address.
    shared: BTreeMap<u64, (String, Captured)>,
}

/// Whether a value is more than its numbers by name, so that [`Contents`] cannot spell it.
fn needs_walking(ty: &DataType) -> bool {
    let fields = ty.innermost_item().fields();
    ty.holds_pointer() || fields.iter().any(|field| ty.innermost_item().shares_bytes(field) || needs_walking(&field.ty))
}

fn numbers(scalar: Scalar, bytes: &[u8]) -> Captured {
    let size = scalar.size() as u32;
    let ty = DataType::buffer_of(DataType::new(scalar.name().to_owned(), size, size, Shape::Scalar(scalar.element())));
    let contents = Contents { ty, bytes: bytes[..bytes.len() / scalar.size() * scalar.size()].to_vec() };
    Captured::Object(object([("buffer", text(scalar.name())), ("data", Captured::Data(contents))]))
}

impl Writer<'_> {
    fn value(&mut self, ty: &DataType, bytes: &[u8]) -> Captured {
        let number = |element, bytes: &[u8]| {
            let decoded =
                Scalar::from_element(element).and_then(|it| Some(Captured::Number(it, it.decode(bytes).next()?)));
            decoded.unwrap_or(Captured::Bool(bytes.first().is_some_and(|&byte| byte != 0)))
        };
        let address = bytes.first_chunk().copied().map_or(0, u64::from_le_bytes);
        match ty.shape {
            Shape::Scalar(Element::ULong) if let Some(texture) = self.inputs.textures.get(&address) => {
                self.texture(texture)
            }
            Shape::Scalar(element) | Shape::Atomic(element) => number(element, bytes),
            Shape::Vector { element, lanes } => {
                let size = Scalar::from_element(element).map_or(1, Scalar::size);
                Captured::List(bytes.chunks(size).take(lanes.into()).map(|lane| number(element, lane)).collect())
            }
            Shape::Array { ref item, stride, .. } => Captured::List(
                bytes
                    .chunks_exact(stride.max(1) as usize)
                    .map(|it| self.value(item, &it[..item.size as usize]))
                    .collect(),
            ),
            Shape::Pointer(ref item) => self.pointer(address, &DataType::buffer_of(item.clone())),
            _ => {
                // Of the members of a union, the first stands for all.
                let (mut fields, mut end) = (Vec::new(), 0);
                for field in ty.fields().iter().filter(|field| field.ty.shape != Shape::Opaque) {
                    if field.offset >= end {
                        end = field.offset + field.ty.size;
                        fields.push((
                            field.name.clone(),
                            self.value(&field.ty, &bytes[field.offset as usize..end as usize]),
                        ));
                    }
                }
                Captured::Object(fields)
            }
        }
    }

    /// `ty` is that of all the bytes that the pointer leads to. A pointer to no buffer becomes null.
    fn pointer(&mut self, address: u64, ty: &Arc<DataType>) -> Captured {
        let found = self.inputs.buffers.range(..=address).next_back();
        let Some((&start, buffer)) = found.filter(|(start, buffer)| address - *start <= buffer.bytes.len() as u64)
        else {
            return Captured::Null;
        };
        self.buffer(start, Some(address - start).filter(|&offset| offset != 0), &mut |writer| {
            writer.contents(ty, &buffer.bytes)
        })
    }

    /// With an `offset`, the buffer goes in `buffers` even if this is its only use.
    fn buffer(&mut self, start: u64, offset: Option<u64>, contents: &mut dyn FnMut(&mut Self) -> Captured) -> Captured {
        let uses = self.uses.entry(start).or_default();
        if self.is_counting {
            let is_first = *uses == 0;
            *uses += if offset.is_none() { 1 } else { 2 };
            return if is_first { contents(self) } else { Captured::Null };
        }
        if *uses == 1 {
            return contents(self);
        }
        if !self.shared.contains_key(&start) {
            let wanted = &self.inputs.buffers[&start].name;
            let is_taken = self.shared.values().any(|(name, _)| name == wanted);
            let name = if is_taken { format!("{wanted}{}", self.shared.len()) } else { wanted.clone() };
            self.shared.insert(start, (name.clone(), Captured::Null));
            let contents = contents(self);
            self.shared.insert(start, (name, contents));
        }
        let mut fields = object([("use", text(&self.shared[&start].0))]);
        fields.extend(offset.map(|offset| ("offset".to_owned(), whole(offset))));
        Captured::Object(fields)
    }

    fn contents(&mut self, ty: &Arc<DataType>, bytes: &[u8]) -> Captured {
        let Shape::Array { item, stride, length: None } = &ty.shape else { return self.value(ty, bytes) };
        let is_large_struct = !item.innermost_item().fields().is_empty() && bytes.len() > MAX_STRUCT_BYTES;
        if *stride == 0
            || item.number_types().iter().next().is_none() && !item.holds_pointer()
            || bytes.len() < *stride as usize
        {
            return numbers(Scalar::UChar, bytes);
        }
        let bytes = &bytes[..bytes.len() / *stride as usize * *stride as usize];
        match item.shape {
            _ if item.holds_pointer() => self.value(ty, bytes),
            _ if is_large_struct || needs_walking(item) => numbers(Scalar::UChar, bytes),
            Shape::Scalar(element) if let Some(scalar) = Scalar::from_element(element) => numbers(scalar, bytes),
            _ => {
                let (length, contents) =
                    (bytes.len() as u64 / u64::from(*stride), Contents { ty: ty.clone(), bytes: bytes.to_vec() });
                Captured::Object(object([("length", whole(length)), ("data", Captured::Data(contents))]))
            }
        }
    }

    fn texture(&mut self, &(start, it): &(u64, TextureDescription)) -> Captured {
        let (Some(scalar), Some(buffer)) = (Scalar::from_element(it.channel), self.inputs.buffers.get(&start)) else {
            return whole(0);
        };
        let channels = if it.channels == 1 { String::new() } else { it.channels.to_string() };
        let mode = |mode| text(&format!("{mode:?}").to_lowercase());
        let border = it.border.map(|channel| Captured::Number(Scalar::Float, Number::Float(channel.into())));
        let mut fields = object([
            ("texture", text(&format!("{}{channels}", scalar.name()))),
            ("size", Captured::List(it.extent.map(|side| whole(side.into())).into())),
            ("pitch", whole(it.row_pitch.max(it.extent[0] * it.texel_bytes()).into())),
            ("addressing", Captured::List(it.address_modes.map(mode).into())),
            ("filter", text(if it.is_filtered { "linear" } else { "point" })),
            ("normalized", Captured::Bool(it.has_normalized_coordinates)),
            ("readMode", text(if it.reads_normalized { "normalized" } else { "element" })),
            ("border", Captured::List(border.into())),
        ]);
        // Its texels are always an entry of `buffers`, since they need not fill their buffer.
        if let Captured::Object(used) = self.buffer(start, Some(it.offset), &mut |_| numbers(scalar, &buffer.bytes)) {
            fields.extend(used);
        }
        Captured::Object(fields)
    }
}
