//! Makes the simulator's arguments from a guess and from what is given, through the code that reads a launch.

use super::given::{self, Arguments};
use super::guess::Guess;
use super::spell;
use super::survey::Survey;
use crate::backend::{ArgumentValue, ImageDescription, MemoryId, MemoryRange};
use crate::cl::Result;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{ArgumentKind, Kernel};
use crate::launch::{Argument, Given, ImageSpec, Packer, Path, Pointers};

/// `CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST`. No sampler takes an access out of bounds, so this stands for any.
const SAMPLER: u32 = 0x12;
/// Making up more numbers than this would take longer than the trial. Zeros do as well, unless they are indices.
const MAX_FILLED_BYTES: u64 = 2 << 20;

#[derive(Default)]
pub struct Bound {
    pub values: Vec<ArgumentValue>,
    pub memories: Vec<(MemoryId, Vec<u8>)>,
}

/// `guessed`, which is an object, with the fields of `given` added at any depth.
fn merged(guessed: Given, given: &Given) -> Given {
    let Given::Object(mut entries) = guessed else { return guessed };
    for (key, value) in given.entries() {
        match entries.binary_search_by(|(own, _)| own.cmp(key)) {
            Ok(at) => entries[at].1 = merged(std::mem::take(&mut entries[at].1), value),
            Err(at) => entries.insert(at, (key.clone(), value.clone())),
        }
    }
    Given::Object(entries)
}

fn describe(image: &ImageSpec) -> Result<ImageDescription> {
    let shape = image.shape;
    let [width, height, depth, array_size] =
        [shape.width, shape.height, shape.depth, shape.array_size].map(|size| size.max(1) as u32);
    let pixel_bytes = image.format.layout()?.size() as u32;
    Ok(ImageDescription {
        width,
        height,
        depth,
        array_size,
        levels: image.levels,
        row_pitch: width * pixel_bytes,
        slice_pitch: width * height * pixel_bytes,
        pixel_bytes,
        channel_order: image.format.order,
        channel_type: image.format.data_type,
    })
}

/// `None` if the memory would pass `most_bytes`.
pub fn bind(
    kernel: &Kernel,
    survey: &Survey,
    given: &Arguments,
    guess: &Guess,
    most_bytes: u64,
) -> Result<Option<Bound>> {
    let (mut bound, mut total, mut aliases) = (Bound::default(), 0_u64, Vec::new());
    // What these lead to is not made: the pointers in structs have arguments of their own here.
    let mut pointers = survey.takes_pointers.then(Pointers::default);
    for (index, parameter) in kernel.arguments.iter().enumerate() {
        let path = Path::Key(&Path::Root("args"), &parameter.name);
        let spelt = spell::argument(parameter, index, survey, given, guess, &[]);
        let guessed: Given =
            spelt.map_or(Given::Null, |it| serde_json::from_str(&it.json).expect("we write valid JSON"));
        let completed;
        let value = match &given.arguments[index] {
            given::Argument::Open => &guessed,
            given::Argument::Whole(value) => value,
            given::Argument::Fields(fields) => {
                completed = merged(guessed, fields);
                &completed
            }
        };
        let memory = MemoryId(index as u64 + 1);
        let mut add = |bytes: Vec<u8>| {
            let range = MemoryRange { memory, offset: 0, size: bytes.len() as u64 };
            bound.memories.push((memory, bytes));
            range
        };
        let is_local = matches!(parameter.kind, ArgumentKind::Pointer { space: AddressSpace::Local, .. });
        let value = match (Argument::read(value, Some(parameter), pointers.as_mut(), path)?, parameter.kind) {
            (Argument::Memory(new), ArgumentKind::Pointer { .. } | ArgumentKind::Image { .. })
                if !is_local && new.image.is_some() == matches!(parameter.kind, ArgumentKind::Image { .. }) =>
            {
                total = total.saturating_add(new.size);
                if total > most_bytes {
                    return Ok(None);
                }
                let has_numbers_that_matter = new.size <= MAX_FILLED_BYTES
                    || !parameter.data_type.fields().is_empty()
                    || guess.memories[index].steers;
                let mut packer = Packer { seed: index as u64, may_overflow: true, pointers: pointers.as_mut() };
                let bytes = if has_numbers_that_matter {
                    packer.pack(&new.ty, &new.contents, new.size as usize, path)?
                } else {
                    None
                };
                let range = add(bytes.map_or_else(|| vec![0; new.size as usize], Into::into));
                match &new.image {
                    Some(image) => ArgumentValue::Image(range, describe(image)?),
                    None => ArgumentValue::Buffer(range),
                }
            }
            (Argument::Value { bytes, .. }, ArgumentKind::Value(_)) => ArgumentValue::Bytes(bytes),
            (Argument::Value { bytes, .. }, ArgumentKind::Pointer { .. }) if parameter.binding.is_some() => {
                ArgumentValue::Buffer(add(bytes))
            }
            (Argument::Local(bytes), _) if is_local => {
                match u32::try_from(bytes).ok().filter(|_| bytes <= most_bytes) {
                    Some(bytes) => ArgumentValue::Local(bytes),
                    None => return Ok(None),
                }
            }
            (Argument::Sampler(_), ArgumentKind::Sampler) => ArgumentValue::Sampler(SAMPLER),
            (Argument::Null, ArgumentKind::Pointer { .. }) if !is_local => ArgumentValue::Null,
            (Argument::SameAs(other), ArgumentKind::Pointer { .. } | ArgumentKind::Image { .. }) if !is_local => {
                let by_index = other.number().and_then(|number| usize::try_from(number.to_integer()?).ok());
                let by_name =
                    kernel.arguments.iter().position(|it| matches!(other, Given::Text(name) if *name == it.name));
                aliases.push((index, by_name.or(by_index)));
                ArgumentValue::Null
            }
            _ => return Err(path.error(format!("this does not suit a parameter of type {}", parameter.type_name))),
        };
        bound.values.push(value);
    }
    for (index, other) in aliases {
        let is_image = |index: usize| super::survey::is_image(&kernel.arguments[index]);
        let value = other.and_then(|other| {
            bound.values.get(other).filter(|it| it.memory_range().is_some() && is_image(other) == is_image(index))
        });
        let path = Path::Key(&Path::Root("args"), &kernel.arguments[index].name);
        bound.values[index] =
            value.ok_or_else(|| path.key("sameAs").error("it names no buffer or image of this kind"))?.clone();
    }
    Ok(Some(bound))
}
