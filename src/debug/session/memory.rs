//! Local, global and constant memory, element by element, with each one's last writer.

use std::ops::Range;

use clscope::backend::simulator::stepper::LOCAL;
use clscope::backend::{ArgumentValue, ImageDescription};
use clscope::cl::Result;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::debug::{Shape, TypeId};
use clscope::compiler::kernel::{ArgumentKind, DataType};

use super::Session;
use crate::expression::{Context, Storage, Value};
use crate::progress::work_item;
use crate::staging::ResultMemory;
use crate::task::Flow;
use crate::writers::{Home, Watch, Writer, home_of};
use crate::{ElementChoice, Key, MemoryContents, MemoryDescription, Slice, WriterReport, invalid};

/// The memory that an element is in, and its bytes there.
type ElementBytes = (Home, Range<usize>);

const DEFAULT_COUNT: u64 = 256;
/// The most elements or children that one call gives.
const MAX_COUNT: u64 = 1 << 16;

/// A memory of the observed dispatch.
struct Area<'a> {
    description: MemoryDescription,
    whole: Value<'a>,
}

impl Slice {
    pub(super) fn range(self, default_count: u64) -> Range<u64> {
        let start = self.start.unwrap_or(0);
        start..start.saturating_add(self.count.unwrap_or(default_count).min(MAX_COUNT))
    }
}

impl<'a> Area<'a> {
    fn new(context: &Context<'a>, name: String, whole: Value<'a>, pointer: u64) -> Self {
        let (mut item, mut shape) = (whole.clone(), Vec::new());
        while let (Shape::Array { .. }, Some(length)) = (context.shape(item.ty), context.length(&item)) {
            shape.push(length);
            item = context.element(&item, 0);
        }
        let (space, type_name) = (context.object(pointer).space.into(), context.source.types.name(item.ty));
        Self { description: MemoryDescription { name, space, type_name, length: shape.iter().product(), shape }, whole }
    }

    fn element(&self, context: &Context<'a>, mut index: u64) -> Value<'a> {
        let mut inner = self.description.length;
        self.description.shape.iter().fold(self.whole.clone(), |whole, length| {
            inner /= length;
            let own = index / inner;
            index %= inner;
            context.element(&whole, own)
        })
    }
}

/// The memory and the bytes of a value. `None` if nothing can write them.
fn bytes_of_value(context: &Context, value: &Value) -> Option<(Home, Range<usize>)> {
    let (Storage::Memory(at), memory, size) =
        (&value.storage, context.stepper.memory(), context.source.types.size(value.ty))
    else {
        return None;
    };
    let target = memory.target(*at, size, context.lane)?;
    Some((home_of(memory, target.store)?, target.at..target.at + size as usize))
}

impl Session {
    fn areas<'a>(&self, context: &Context<'a>) -> Vec<Area<'a>> {
        let (module, memory, types) = (context.stepper.code().module(), context.stepper.memory(), &self.source.types);
        let mut found: Vec<(String, u64, TypeId)> = Vec::new();
        // Variables come first, since only they know the type of CUDA's dynamic shared memory.
        for name in self.source.visible(context.scope) {
            if let Some(Ok(Value { ty, storage: Storage::Memory(at) })) = context.named(name)
                && memory.offset(at) == 0
                && context.object(at).store == LOCAL
            {
                found.push((name.text.clone(), at, ty));
            }
        }
        let arguments = module.kernels[0].arguments.iter().zip(&memory.arguments);
        let arguments = arguments.filter(|(it, object)| **object != 0 && !matches!(it.kind, ArgumentKind::Value(_)));
        let arguments = arguments.map(|(argument, &object)| (&argument.name, object, Some(&argument.data_type)));
        let own_globals = module
            .globals
            .iter()
            .zip(1..)
            .filter(|(it, _)| self.source.info.names.iter().any(|name| name.span == it.span));
        for (name, object, ty) in
            arguments.chain(own_globals.map(|(it, object)| (&it.name, object, it.data_type.as_ref())))
        {
            let at = memory.pointer_to(object);
            let declared = || {
                self.source.info.names.iter().find(|it| it.text == *name && it.span == module.globals[object - 1].span)
            };
            let ty = match (memory.objects[object].image, ty) {
                (Some(image), _) => Some(self.image_type(object, image)),
                (None, Some(ty)) => Some(self.countable(types.of_host(ty))),
                (None, None) => declared().map(|name| name.ty),
            };
            found.extend(
                ty.filter(|_| found.iter().all(|known| known.1 != at || known.0 != *name))
                    .map(|ty| (name.clone(), at, ty)),
            );
        }
        let mut areas = Vec::new();
        for (name, at, ty) in found {
            let whole = Value { ty, storage: Storage::Memory(at) };
            // The array that ends a WGSL binding's struct is what a user wants to see of it.
            let last = types
                .fields(ty)
                .pop()
                .filter(|last| matches!(context.shape(last.ty), Shape::Array { length: None, .. }));
            let array =
                last.and_then(|last| Some((format!("{name}.{}", last.name), context.field(&whole, &last).ok()?)));
            areas.extend(
                [(name, whole)].into_iter().chain(array).map(|(name, whole)| Area::new(context, name, whole, at)),
            );
        }
        areas
    }

    /// A buffer of `void` is one of bytes.
    fn countable(&self, ty: TypeId) -> TypeId {
        let types = &self.source.types;
        if let Shape::Array { stride: 0, .. } = types.get(ty).shape {
            types.array(types.numbers(Element::UChar, 1), None, 1)
        } else {
            ty
        }
    }

    /// Rows of pixels, whose channels are the numbers that are stored.
    fn image_type(&self, object: usize, image: ImageDescription) -> TypeId {
        let (types, memory) = (&self.source.types, self.observation.stepper.memory());
        let result = self
            .runner
            .results
            .iter()
            .find(|it| home_of(memory, memory.objects[object].store) == Some(Some(it.region.memory)));
        let element = result.and_then(|it| it.ty.number_types().iter().next()).unwrap_or(Element::UChar);
        let pixel = types.numbers(element, (image.pixel_bytes / types.size(types.numbers(element, 1))).max(1) as u8);
        let row = types.array(pixel, Some(image.width), image.pixel_bytes);
        let (slice, slices) = (types.array(row, Some(image.height), image.row_pitch), image.depth * image.array_size);
        if slices > 1 { types.array(slice, Some(slices), image.slice_pitch) } else { slice }
    }

    fn area<'a>(&self, context: &Context<'a>, name: &str) -> Result<Area<'a>> {
        let mut areas = self.areas(context);
        let names: Vec<_> = areas.iter().map(|area| area.description.name.as_str()).collect();
        let index = names.iter().position(|own| *own == name);
        let index = index
            .ok_or_else(|| invalid(format!("there is no memory named `{name}`; there are {}", names.join(", "))))?;
        Ok(areas.swap_remove(index))
    }

    pub fn memories(&self) -> Vec<MemoryDescription> {
        self.areas(&self.kernel_context()).into_iter().map(|area| area.description).collect()
    }

    pub fn memory(&self, name: &str, slice: Slice) -> Result<MemoryContents> {
        self.contents(name, slice).map(|(contents, _)| contents)
    }

    /// Also gives the bytes of each element, unless the memory is one that nothing can write.
    fn contents(&self, name: &str, slice: Slice) -> Result<(MemoryContents, Vec<ElementBytes>)> {
        let context = self.kernel_context();
        let (area, range) = (self.area(&context, name)?, slice.range(DEFAULT_COUNT));
        let values: Vec<_> =
            (range.start..range.end.min(area.description.length)).map(|it| area.element(&context, it)).collect();
        let places: Vec<_> = values.iter().map(|value| bytes_of_value(&context, value)).collect();
        let writers =
            places.iter().map(|place| place.as_ref().and_then(|(home, bytes)| context.writers.last(*home, bytes)));
        let writers: Vec<_> = writers.map(|writer| writer.map(|it| self.report(it))).collect();
        let is_known = |(place, writer): (&Option<(Home, _)>, &Option<_>)| {
            writer.is_some() || !matches!(place, Some((Some(_), _)))
        };
        let contents = MemoryContents {
            description: area.description,
            start: range.start,
            texts: values.iter().map(|value| context.text(value)).collect(),
            numbers: values.iter().map(|value| context.number(value)).collect(),
            writers_known: context.writers.is_complete || places.iter().zip(&writers).all(is_known),
            writers,
        };
        Ok((contents, places.into_iter().flatten().collect()))
    }

    fn report(&self, writer: Writer) -> WriterReport {
        let range = self.runner.dispatches[usize::from(writer.dispatch)].range;
        let item = work_item(&range, writer.group, writer.lane);
        let (dispatch, position) = (writer.dispatch.into(), self.source.place(writer.span()));
        WriterReport { work_item: item[..range.dimensions as usize].into(), dispatch, position }
    }

    pub(super) async fn find_writers(&mut self, name: &str, slice: Slice) -> Flow<MemoryContents> {
        let (mut contents, places) = self.contents(name, slice)?;
        if let Some(&(home, _)) = places.first().filter(|_| !contents.writers_known) {
            let elements: Vec<_> = places.into_iter().map(|(_, bytes)| bytes).collect();
            let writers = self.last_writers(home, &elements).await?;
            contents.writers = writers.into_iter().map(|writer| writer.map(|it| self.report(it))).collect();
        }
        Ok(MemoryContents { writers_known: true, ..contents })
    }

    /// The last write before now to each of some ranges of bytes, which are in order.
    pub(super) async fn last_writers(&mut self, home: Home, elements: &[Range<usize>]) -> Flow<Vec<Option<Writer>>> {
        let (writers, (dispatch, group)) = (&self.observation.writers, self.observation.index());
        let mut known: Vec<_> = elements.iter().map(|bytes| writers.last(home, bytes)).collect();
        let Some(memory) = home.filter(|_| !writers.is_complete && known.iter().any(Option::is_none)) else {
            return Ok(known);
        };
        let watched = elements[0].start..elements[elements.len() - 1].end;
        let mut progress = self.runner.start(Some(Watch::Only(memory, watched)));
        let first_group = if self.observation.runs_whole_grid { 0 } else { group };
        self.runner.reach(&mut progress, (dispatch, first_group), &self.control).await?;
        known
            .iter_mut()
            .zip(elements)
            .for_each(|(writer, bytes)| *writer = writer.or(progress.writers.last(home, bytes)));
        Ok(known)
    }

    pub(super) fn bytes_of(&self, target: &ElementChoice, is_before_now: bool) -> Result<(Home, Range<usize>)> {
        let name = match &target.buffer {
            Key::Index(index) => index.to_string(),
            Key::Name(name) => name.clone(),
        };
        let result = self.runner.results.iter().find(|result| result.keys.contains(&name));
        if let Some(result) = result.filter(|_| !is_before_now || target.pixel.is_some()) {
            return self.bytes_of_result(result, target).map(|bytes| (Some(result.region.memory), bytes));
        }
        let context = self.kernel_context();
        let area = self.area(&context, result.map_or(&name, |result| &result.keys[0]))?;
        let mut value = area.element(&context, within(target.index.unwrap_or(0), area.description.length)?);
        for key in target.member.iter().flatten() {
            let part = match key {
                Key::Index(index) => context.index(value, Some((*index).into())),
                Key::Name(name) => context.member(value, name),
            };
            value = part.map_err(invalid)?;
        }
        bytes_of_value(&context, &value).ok_or_else(|| invalid(format!("no kernel can write `{name}`")))
    }

    fn bytes_of_result(&self, result: &ResultMemory, target: &ElementChoice) -> Result<Range<usize>> {
        let ResultMemory { ty, region, .. } = result;
        let (offset, size) = match &target.pixel {
            Some(pixel) => self.bytes_of_pixel(result, pixel)?,
            None => self.part_of_result(ty, region.packed_size(), target)?,
        };
        Ok((region.offset + offset) as usize..(region.offset + offset + size) as usize)
    }

    fn bytes_of_pixel(&self, result: &ResultMemory, pixel: &[u64]) -> Result<(u64, u64)> {
        let mut arguments = self.runner.dispatches.iter().flat_map(|dispatch| &dispatch.arguments);
        let image = arguments.find_map(|argument| match argument {
            ArgumentValue::Image(range, image) if range.memory == result.region.memory => Some(image),
            _ => None,
        });
        let image = image.ok_or_else(|| invalid(format!("`{}` is no image that a kernel is given", result.keys[0])))?;
        let mut axes = vec![(image.width, image.pixel_bytes), (image.height, image.row_pitch)];
        // A row of a one-dimensional array is a layer.
        axes.truncate(if image.height == 1 && pixel.len() == 2 { 1 } else { 2 });
        axes.push((image.depth * image.array_size, image.slice_pitch));
        let offsets =
            pixel.iter().zip(axes).map(|(&at, (length, pitch))| Ok(within(at, length.into())? * u64::from(pitch)));
        Ok((offsets.sum::<Result<u64>>()?, image.pixel_bytes.into()))
    }

    /// The offset and the size. The result has a buffer of structs as objects, and any other as a flat list of numbers.
    fn part_of_result(&self, whole: &DataType, size: u64, target: &ElementChoice) -> Result<(u64, u64)> {
        let types = &self.source.types;
        let parts = |ty: TypeId, room: u64| match types.get(ty).shape {
            Shape::Array { item, length, stride } => {
                Some((item, length.map_or(room / u64::from(stride.max(1)), u64::from), stride))
            }
            Shape::Vector { item, lanes } => Some((item, lanes.into(), types.size(item))),
            _ => None,
        };
        let (mut ty, mut offset, mut keys) = (self.countable(types.of_host(whole)), 0, Vec::new());
        if let Some(mut index) = target.index {
            let last = types.fields(ty).pop().filter(|last| parts(last.ty, size).is_some());
            let levels: Vec<_> = std::iter::successors(parts(ty, size), |&(item, ..)| parts(item, 0)).collect();
            if levels.last().is_some_and(|&(item, ..)| types.fields(item).is_empty()) {
                within(index, levels.iter().map(|level| level.1).product())?;
                for &(_, length, _) in levels.iter().rev() {
                    keys.insert(0, Key::Index(index % length));
                    index /= length;
                }
            } else if last.is_some() || !levels.is_empty() {
                keys.extend(last.map(|last| Key::Name(last.name)).into_iter().chain([Key::Index(index)]));
            } else {
                within(index, 1)?;
            }
        }
        for key in keys.iter().chain(target.member.iter().flatten()) {
            let part = match (key, parts(ty, size.saturating_sub(offset))) {
                (&Key::Index(index), Some((item, length, stride))) => {
                    Some((item, within(index, length)? * u64::from(stride)))
                }
                (Key::Name(name), _) => {
                    types.fields(ty).iter().find(|it| it.name == *name).map(|it| (it.ty, it.offset.into()))
                }
                _ => None,
            };
            let (inner, distance) =
                part.ok_or_else(|| invalid(format!("a `{}` has no such member", types.name(ty))))?;
            (ty, offset) = (inner, offset + distance);
        }
        Ok((offset, if keys.is_empty() && target.member.is_none() { size } else { types.size(ty).into() }))
    }
}

fn within(index: u64, length: u64) -> Result<u64> {
    if index < length { Ok(index) } else { Err(invalid(format!("the index is {index}, and the length is {length}"))) }
}
