//! Writes a guess as the arguments of a launch, in JSON. Trials read this same text, so what is proved is what is offered.

use super::given::{Argument, Arguments};
use super::guess::{Contents, Guess, Memory};
use super::survey::scalars::{self, Place, distinct_fields};
use super::survey::{Survey, is_local};
use crate::compiler::builtins::{Element, ImageKind};
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind};
use crate::compiler::kernel::{DataType, Shape};
use crate::compiler::texture::{TextureClass, ViewDimension};
use crate::launch::{Description, Given, constant_name, kind_name};

/// The seeds that each argument has for its random fills.
const SEEDS_PER_ARGUMENT: u64 = 1000;
/// The longest list of row starts. More rows have one entry each.
const MAX_LISTED: u64 = 1 << 21;
/// Past what any device passes by value, so a launch refuses it.
const MAX_VALUE_BYTES: u32 = 1 << 20;
/// What CUDA passes by value. Such an array is spelt out, since each pointer needs its own buffer.
const MAX_POINTER_ARRAY_BYTES: u32 = 4096;
const CUBE_FACES: u64 = 6;

/// For the floats that a launch gives as bits, by how their names start: the bits of a small one, and of one near 1.
const FLOATS_AS_BITS: [(&str, [u64; 2]); 3] =
    [("__nv_bfloat16", [0x3d00, 0x3f80]), ("__nv_fp8_e4m3", [0x18, 0x38]), ("__nv_fp8_e5m2", [0x2c, 0x3c])];

fn float_bits(ty: &DataType) -> Option<[u64; 2]> {
    let name = ty.name.trim_start_matches("struct ");
    FLOATS_AS_BITS.iter().find(|(start, _)| name.starts_with(start)).map(|&(_, bits)| bits)
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

pub fn object(entries: &[(&str, String)]) -> String {
    let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{}:{value}", quoted(key))).collect();
    format!("{{{}}}", entries.join(","))
}

/// What was guessed of one argument.
pub struct Spelt {
    pub json: String,
    /// Such as `args.n` or `args.params.width`.
    pub paths: Vec<String>,
}

/// What to give for the pointer or texture object at `offset` in an argument.
pub struct Address {
    pub argument: usize,
    pub offset: u32,
    pub json: String,
}

struct Speller<'a> {
    addresses: &'a [Address],
    survey: &'a Survey,
    guess: &'a Guess,
    index: usize,
    memory: &'a Memory,
    next_seed: u64,
    paths: Vec<String>,
}

/// `None` for an argument that the user has given whole. Of a struct, it leaves out the fields that are given.
pub fn argument(
    parameter: &Parameter,
    index: usize,
    survey: &Survey,
    given: &Arguments,
    guess: &Guess,
    addresses: &[Address],
) -> Option<Spelt> {
    let fields = match &given.arguments[index] {
        Argument::Whole(_) => return None,
        Argument::Fields(fields) => Some(fields),
        Argument::Open => None,
    };
    let (memory, next_seed) = (&guess.memories[index], index as u64 * SEEDS_PER_ARGUMENT);
    let mut speller = Speller { addresses, survey, guess, index, memory, next_seed, paths: Vec::new() };
    let (path, ty) = (format!("args.{}", parameter.name), &*parameter.data_type);
    let json = match (parameter.kind, scalars::item_of(ty), survey.parameter_blocks[index]) {
        (ArgumentKind::Image { kind, .. }, ..) => speller.image(parameter, kind, given.image_type.as_deref()),
        (ArgumentKind::Sampler, ..) => object(&[("sampler", object(&[]))]),
        _ if is_local(parameter) => object(&[("local", memory.bytes.to_string())]),
        (_, Some((item, _)), block) if fields.is_some() || block == Some(1) && is_plainly_struct(item) => {
            speller.value(item, 0, fields, &path)
        }
        (_, Some((item, stride)), Some(count)) => {
            let items = list((0..count).map(|position| speller.value(item, position * stride, None, &path)));
            speller.paths.clear();
            object(&[("data", items)])
        }
        (ArgumentKind::Value(layout), ..) if ty.shape == Shape::Opaque => {
            object(&[("bytes", quoted(&"00".repeat(layout.size.min(MAX_VALUE_BYTES) as usize)))])
        }
        _ => speller.value(ty, 0, fields, &path),
    };
    let is_whole = speller.paths.is_empty() && fields.is_none();
    Some(Spelt { json, paths: if is_whole { vec![path] } else { speller.paths } })
}

/// Whether an object of its fields could not be taken for the description of a buffer.
fn is_plainly_struct(ty: &DataType) -> bool {
    distinct_fields(ty).any(|field| has_numbers(&field.ty) && !Description::KEYS.contains(&&*field.name))
}

fn has_numbers(ty: &DataType) -> bool {
    match &ty.shape {
        Shape::Opaque | Shape::Pointer(_) | Shape::Array { length: Some(0), .. } => false,
        Shape::Array { item, .. } => has_numbers(item),
        Shape::Struct(fields) | Shape::Union(fields) => fields.iter().any(|field| has_numbers(&field.ty)),
        _ => true,
    }
}

impl Speller<'_> {
    fn scalar(&self, place: Place) -> f64 {
        let position = self.survey.scalar_at(self.index, place);
        position.map_or(0.0, |position| self.guess.scalars[position])
    }

    fn number(&self, element: Element, offset: u32) -> String {
        let value = self.scalar(Place::Bytes(offset));
        let bits = 8 * scalars::bytes_of(element).min(6) - u32::from(element.is_signed_integer());
        match element {
            Element::Bool => (value != 0.0).to_string(),
            _ if element.is_float() => value.to_string(),
            _ => (value as u64).min((1 << bits) - 1).to_string(),
        }
    }

    fn value(&mut self, ty: &DataType, offset: u32, given: Option<&Given>, path: &str) -> String {
        let count = self.paths.len();
        let address = self.addresses.iter().find(|it| (it.argument, it.offset) == (self.index, offset));
        let json = match &ty.shape {
            Shape::Pointer(_) | Shape::Scalar(_) if let Some(address) = address => address.json.clone(),
            Shape::Pointer(_) => "null".to_owned(),
            Shape::Scalar(_) if let Some([low, high]) = float_bits(ty) => ((low + 3 * high) / 4).to_string(),
            Shape::Struct(_) | Shape::Union(_) => return self.fields(ty, offset, given, path),
            Shape::Scalar(element) | Shape::Atomic(element) => self.number(*element, offset),
            Shape::Vector { element, lanes } => list(
                (0..u32::from(*lanes)).map(|lane| self.number(*element, offset + lane * scalars::bytes_of(*element))),
            ),
            Shape::Matrix { column, columns, .. } => {
                let rows = if let Shape::Vector { lanes, .. } = column.shape { lanes } else { 1 };
                list((0..*columns).map(|column| list((0..rows).map(|row| u8::from(row == column).to_string()))))
            }
            Shape::Array { item, length: Some(length), stride }
                if scalars::is_spelt_out(*length, *stride)
                    || item.holds_pointer() && ty.size <= MAX_POINTER_ARRAY_BYTES =>
            {
                list((0..*length).map(|position| self.value(item, offset + position * stride, None, path)))
            }
            Shape::Array { item, length: Some(length), .. } => object(&self.contents(item, (*length).into())),
            Shape::Array { item, length: None, stride } => self.buffer(item, offset, *stride),
            Shape::Opaque => "0".to_owned(),
        };
        self.paths.truncate(count);
        self.paths.push(path.to_owned());
        json
    }

    fn fields(&mut self, ty: &DataType, offset: u32, given: Option<&Given>, path: &str) -> String {
        let is_union_given = matches!(ty.shape, Shape::Union(_)) && given.is_some_and(|it| !it.entries().is_empty());
        let mut entries = Vec::new();
        let takes_pointers = self.survey.takes_pointers;
        let is_needed = |ty: &DataType| has_numbers(ty) || takes_pointers && ty.holds_pointer();
        for field in distinct_fields(ty).filter(|field| is_needed(&field.ty) && !is_union_given) {
            let own = given.and_then(|given| given.entry(&field.name));
            if own.is_none_or(|own| super::given::lists_fields(&field.ty, own)) {
                let path = format!("{path}.{}", field.name);
                entries.push((&*field.name, self.value(&field.ty, offset + field.offset, own, &path)));
            }
        }
        object(&entries)
    }

    fn buffer(&mut self, item: &DataType, offset: u32, stride: u32) -> String {
        let bytes = self.memory.bytes.saturating_sub(offset.into());
        // A pointer to bytes is often cast, and then the accesses tell its real type.
        let is_cast = |element: &Element| stride == 1 && (element.is_float() || !self.memory.columns.is_empty());
        let cast = self.memory.element.filter(|it| scalars::bytes_of(*it) > 1 && (is_cast(it) || !has_numbers(item)));
        let Some(element) = cast.or((!has_numbers(item)).then_some(Element::UChar)) else {
            let length = bytes.div_ceil(stride.into()).max(1);
            let contents = self.contents(item, length);
            let length = contents.iter().all(|(key, _)| *key != "data").then(|| ("length", length.to_string()));
            return object(&length.into_iter().chain(contents).collect::<Vec<_>>());
        };
        let size = scalars::bytes_of(element);
        let (item, length) =
            (DataType::new(String::new(), size, size, Shape::Scalar(element)), bytes.div_ceil(size.into()).max(1));
        let head = [("buffer", quoted(element.name())), ("length", length.to_string())];
        object(&head.into_iter().chain(self.contents(&item, length)).collect::<Vec<_>>())
    }

    /// The keys that say what `length` items hold.
    fn contents(&mut self, item: &DataType, length: u64) -> Vec<(&'static str, String)> {
        let Memory { contents, columns, .. } = self.memory;
        if item.fields().is_empty() {
            return self.fill(columns.first().map_or(*contents, |column| column.1), item, length);
        }
        let mut keys = self.fill(*contents, item, length);
        let mut fields = Vec::new();
        for field in distinct_fields(item).filter(|field| field.ty.number_types().iter().all(Element::is_integer)) {
            let column =
                columns.iter().find(|(offset, _)| (field.offset..field.offset + field.ty.size).contains(offset));
            if let Some(&(_, contents)) = column.filter(|_| has_numbers(&field.ty)) {
                fields.push((&*field.name, object(&self.fill(contents, &field.ty, length))));
            }
        }
        keys.extend((!fields.is_empty() || !is_plainly_struct(item)).then(|| ("fields", object(&fields))));
        keys
    }

    fn fill(&mut self, contents: Contents, item: &DataType, length: u64) -> Vec<(&'static str, String)> {
        let bits = |it: Element| {
            if it.is_float() { 31 } else { 8 * scalars::bytes_of(it).min(4) - u32::from(it.is_signed_integer()) }
        };
        let above = 1_u64 << item.number_types().iter().map(bits).min().unwrap_or(7);
        let mut random = || {
            self.next_seed += 1;
            vec![("fill", quoted("random")), ("seed", self.next_seed.to_string())]
        };
        match contents {
            Contents::Constant(0) => vec![("fill", quoted("zero"))],
            _ if let Some([low, high]) = float_bits(item) => {
                [random(), vec![("range", format!("[{low},{high}]"))]].concat()
            }
            Contents::Constant(value) => vec![("fill", u64::from(value).min(above - 1).to_string())],
            Contents::Random => random(),
            Contents::Between(low, high) => {
                [random(), vec![("range", format!("[{low},{}]", high.min(above)))]].concat()
            }
            Contents::Rising { step, skipped } if matches!(item.shape, Shape::Scalar(_)) && length <= MAX_LISTED => {
                let start = |row: u64| (((row + skipped) as f64 * step + 1e-6) as u64).min(above - 1).to_string();
                vec![("data", list((0..length).map(start)))]
            }
            Contents::Iota | Contents::Rising { .. } => vec![("fill", quoted("iota"))],
        }
    }

    /// `like` is the channel type of an image that the user has given.
    fn image(&mut self, parameter: &Parameter, kind: ImageKind, like: Option<&str>) -> String {
        let axes = usize::from(kind.dimensions()) + usize::from(kind.is_array());
        let mut size: Vec<u64> = (0..axes).map(|axis| (self.scalar(Place::ImageSize(axis)) as u64).max(1)).collect();
        let texture = parameter.texture();
        match texture.map(|texture| texture.dimension) {
            Some(ViewDimension::Cube) => size = vec![size[0], size[0], CUBE_FACES],
            Some(ViewDimension::CubeArray) => size = vec![size[0], size[0], size[2].next_multiple_of(CUBE_FACES)],
            _ => {}
        }
        let channel_type = match texture.map(|texture| texture.texel).or(self.memory.element) {
            Some(Element::Int) => like.filter(|it| it.starts_with("SIGNED_INT")).unwrap_or("SIGNED_INT32"),
            Some(Element::UInt) => like.filter(|it| it.starts_with("UNSIGNED_INT")).unwrap_or("UNSIGNED_INT32"),
            _ => like.filter(|it| !it.contains("SIGNED_INT") && !kind.is_depth()).unwrap_or("FLOAT"),
        };
        let usual = [if kind.is_depth() { "DEPTH" } else { "RGBA" }, channel_type].map(quoted);
        let storage = texture.filter(|texture| matches!(texture.class, TextureClass::Storage(_)));
        let [order, channel_type] =
            storage.map_or(usual, |it| it.image_format().map(|code| quoted(&constant_name(code))));
        let has_levels = self.survey.mipmapped.has(self.index) && storage.is_none() && axes > 1;
        let levels = has_levels.then(|| ("levels", (size[0].max(size[1]).ilog2() + 1).to_string()));
        let size = list(size.iter().map(u64::to_string));
        let head = [("image", quoted(kind_name(kind))), ("size", size), ("order", order), ("type", channel_type)];
        let byte = DataType::new(String::new(), 1, 1, Shape::Scalar(Element::Char));
        object(&head.into_iter().chain(levels).chain(self.fill(self.memory.contents, &byte, 0)).collect::<Vec<_>>())
    }
}
