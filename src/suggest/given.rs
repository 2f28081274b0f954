//! Reads what the user has chosen, in the forms of a launch, and finds the scalars and sizes that it fixes.

use super::Chosen;
use super::guess::{Extent, Fixed};
use super::survey::Survey;
use super::survey::scalars::{self, Place};
use crate::cl::{Number, Result, Scalar, error, require};
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, DataType, Kernel, Shape};
use crate::launch::{self, Description, Given, Json, Packer, Path, Pointers};
use crate::report::Request;

/// How much of one argument the user has given.
pub enum Argument {
    Open,
    /// Some or all of a struct's fields.
    Fields(Given),
    Whole(Given),
}

pub struct Arguments {
    pub arguments: Vec<Argument>,
    pub offset: [u64; 3],
    /// The channel type of a given image, which suits the other images too.
    pub image_type: Option<String>,
    /// About how many elements the largest buffer is to have.
    pub elements: Option<u64>,
}

/// Whether `given` is a struct's fields by name, and no description such as `{ "length": 4 }`.
pub fn lists_fields(ty: &DataType, given: &Given) -> bool {
    let fields = scalars::item_of(ty).map_or(ty, |(item, _)| item).fields();
    let is_field = |key: &str| fields.iter().any(|field| field.name == key);
    let is_description = scalars::item_of(ty).is_some() && given.keys().all(|key| Description::KEYS.contains(&key));
    !fields.is_empty() && given.is_object() && given.keys().all(is_field) && !is_description
}

impl Arguments {
    pub fn read(chosen: Chosen, request: &Request, kernel: &Kernel, survey: &Survey) -> Result<(Self, Fixed)> {
        let mut all: Given = if chosen.json.is_empty() { Given::Null } else { Json::decode(chosen.json)?.read()? };
        all.attach(&mut chosen.attachments.into_iter().map(Some).collect::<Vec<_>>());
        let sizes = |key| all.get(key).map(|sizes| sizes.parse::<Vec<u64>>(Path::Root(key))).transpose();
        let (global, offset, local) = (sizes("global")?, sizes("offset")?, request.local.map(<[u64]>::to_vec));
        let is_size =
            |sizes: &Vec<u64>| (1..=3).contains(&sizes.len()) && sizes.iter().all(|size| (1..1 << 40).contains(size));
        require!(
            global.iter().all(is_size),
            INVALID_GLOBAL_WORK_SIZE,
            "`global` must be one to three sizes, each at least 1"
        );
        let is_group = |sizes: &Vec<u64>| is_size(sizes) && sizes.iter().all(|&size| size <= u16::MAX.into());
        require!(
            local.iter().all(is_group),
            INVALID_WORK_GROUP_SIZE,
            "`local` must be one to three sizes, each from 1 to 65535"
        );
        let [dimensions, own] = [&global, &local].map(|sizes| sizes.as_ref().map(Vec::len));
        require!(
            dimensions.zip(own).is_none_or(|(a, b)| a == b),
            INVALID_WORK_GROUP_SIZE,
            "`local` and `global` must have the same number of dimensions"
        );
        require!(offset.iter().all(|it| it.len() <= 3), INVALID_GLOBAL_OFFSET, "`offset` has at most three numbers");
        let offset = std::array::from_fn(|axis| offset.as_ref().and_then(|it| it.get(axis).copied()).unwrap_or(0));

        let elements = all.get("elements").map(|count| count.parse::<u64>(Path::Root("elements"))).transpose()?;
        require!(elements.is_none_or(|it| (1..=1 << 32).contains(&it)), INVALID_VALUE, "`elements` is from 1 to 2^32");

        let mut named = match all {
            Given::Object(entries) => entries.into_iter().find(|(key, _)| key == "args").map(|(_, args)| args),
            _ => None,
        };
        let mut named = match named.take().unwrap_or_default() {
            Given::Object(entries) => entries,
            Given::Null => Vec::new(),
            other => return Err(other.unexpected("an object keyed by parameter", Path::Root("args"))),
        };
        // A stand-in takes the pointer `A.elements` as an argument of that name.
        for parameter in &kernel.arguments {
            let Some((owner, path)) = parameter.name.split_once('.') else { continue };
            let owner = named.iter().find(|(name, _)| name == owner).map(|(_, value)| value);
            let value = owner.and_then(|owner| path.split('.').try_fold(owner, Given::entry)).cloned();
            named.extend(value.map(|value| (parameter.name.clone(), value)));
        }
        let argument = |(index, parameter): (usize, &Parameter)| {
            let local = request.local_arguments.get(&index).filter(|_| super::survey::is_local(parameter));
            let local =
                local.map(|&bytes| Given::Object(vec![("local".into(), Given::Number(Number::Integer(bytes.into())))]));
            match named.iter().position(|(name, _)| *name == parameter.name).map(|at| named.remove(at).1).or(local) {
                Some(given) if lists_fields(&parameter.data_type, &given) => Argument::Fields(given),
                given => given.map_or(Argument::Open, Argument::Whole),
            }
        };
        let arguments: Vec<_> = kernel.arguments.iter().enumerate().map(argument).collect();
        if let Some((name, _)) = named.first() {
            let names: Vec<_> = kernel.arguments.iter().map(|parameter| parameter.name.as_str()).collect();
            return Err(error!(
                INVALID_VALUE,
                "`args.{name}`: the kernel has no such argument; it has {}",
                names.join(", ")
            ));
        }

        let (scalars, extents) = (vec![None; survey.scalars.len()], vec![None; arguments.len()]);
        let (fixed, pointers) =
            (Fixed { global, local, scalars, extents }, survey.takes_pointers.then(Pointers::default));
        let mut reader = Reader { survey, fixed, image_type: None, pointers };
        for (index, (argument, parameter)) in arguments.iter().zip(&kernel.arguments).enumerate() {
            let path = Path::Key(&Path::Root("args"), &parameter.name);
            match argument {
                Argument::Open => {}
                Argument::Whole(given) => reader.whole(index, parameter, given, path)?,
                Argument::Fields(given) => {
                    let ty = &*parameter.data_type;
                    reader.fields(index, scalars::item_of(ty).map_or(ty, |(item, _)| item), 0, given, path)?;
                }
            }
        }
        Ok((Self { arguments, offset, image_type: reader.image_type, elements }, reader.fixed))
    }
}

struct Reader<'a> {
    survey: &'a Survey,
    fixed: Fixed,
    image_type: Option<String>,
    pointers: Option<Pointers>,
}

impl Reader<'_> {
    /// Fixes each scalar of an argument for which `value` has one.
    fn fix(&mut self, argument: usize, value: &dyn Fn(&scalars::Scalar) -> Option<f64>) {
        for (scalar, fixed) in self.survey.scalars.iter().zip(&mut self.fixed.scalars) {
            *fixed = fixed.or_else(|| value(scalar).filter(|_| scalar.argument == argument));
        }
    }

    /// `bytes` are those from `start` on, of which there are `size`. `None` stands for zeros.
    fn fix_bytes(&mut self, argument: usize, start: u32, size: u64, bytes: Option<&[u8]>) {
        self.fix(argument, &|scalar| {
            let Place::Bytes(offset) = scalar.place else { return None };
            let offset = offset.checked_sub(start).filter(|&offset| u64::from(offset) < size)?;
            let element = Scalar::from_element(scalar.element).unwrap_or(Scalar::UChar);
            let number = bytes.and_then(|bytes| element.decode(bytes.get(offset as usize..)?).next());
            Some(number.map_or(0.0, Number::to_float)).map(|number| if number.is_finite() { number } else { 0.0 })
        });
    }

    /// Packs a value, if any scalar lies in it.
    fn fix_value(
        &mut self,
        argument: usize,
        ty: &DataType,
        start: u32,
        value: &Description,
        size: u64,
        path: Path,
    ) -> Result<()> {
        let is_inside = |offset: u32| offset.checked_sub(start).is_some_and(|offset| u64::from(offset) < size);
        let mut scalars = self.survey.scalars.iter().filter(|scalar| scalar.argument == argument);
        if size <= launch::MAX_MEMORY_BYTES
            && scalars.any(|it| matches!(it.place, Place::Bytes(offset) if is_inside(offset)))
        {
            let bytes = Packer { seed: 0, may_overflow: true, pointers: self.pointers.as_mut() }.pack(
                ty,
                value,
                size as usize,
                path,
            )?;
            self.fix_bytes(argument, start, size, bytes.as_deref());
        }
        Ok(())
    }

    fn fix_length(&mut self, argument: usize, items: u64, extent: Extent) {
        self.fix(argument, &|scalar| (scalar.place == Place::Length).then_some(items as f64));
        self.fixed.extents[argument] = Some(extent);
    }

    fn whole(&mut self, index: usize, parameter: &Parameter, given: &Given, path: Path) -> Result<()> {
        match launch::Argument::read(given, Some(parameter), self.pointers.as_mut(), path)? {
            launch::Argument::Memory(memory) => {
                let mut shape = given.read("shape", path)?.unwrap_or_default();
                if let Some(image) = &memory.image {
                    let region = image.region();
                    self.fix(index, &|it| {
                        if let Place::ImageSize(axis) = it.place { Some(region[axis] as f64) } else { None }
                    });
                    let axes = self.survey.scalars.iter().filter(|scalar| scalar.argument == index).count();
                    shape = region[..axes].iter().rev().copied().chain((axes > 1).then_some(1)).collect();
                    let name = launch::constant_name(image.format.data_type);
                    // A packed type goes with one order of channels alone.
                    let is_plain =
                        name.contains("FLOAT") || ["INT8", "INT16", "INT32"].iter().any(|end| name.ends_with(end));
                    self.image_type = self.image_type.take().or(is_plain.then_some(name));
                } else {
                    self.fix_value(index, &memory.ty, 0, &memory.contents, memory.size, path)?;
                }
                let (offset, stride) = scalars::open_array(&parameter.data_type).map_or((0, 1), |it| (it.0, it.2));
                let body = memory.size.saturating_sub(offset.into());
                self.fix_length(
                    index,
                    body / u64::from(stride),
                    Extent { bytes: memory.size, start: offset.into(), shape },
                );
            }
            launch::Argument::Value { bytes, .. } => {
                if let ArgumentKind::Value(layout) = parameter.kind {
                    let (given, size) = (bytes.len(), layout.size);
                    require!(given == size as usize, INVALID_ARG_SIZE, "`{path}`: it has {size} bytes, not {given}");
                }
                self.fix_bytes(index, 0, bytes.len() as u64, Some(&bytes));
            }
            launch::Argument::Local(bytes) => self.fixed.extents[index] = Some(Extent { bytes, ..Extent::default() }),
            _ => {}
        }
        Ok(())
    }

    fn fields(&mut self, index: usize, ty: &DataType, start: u32, given: &Given, path: Path) -> Result<()> {
        for field in ty.fields() {
            let Some(value) = given.entry(&field.name) else { continue };
            let (start, path) = (start + field.offset, path.key(&field.name));
            if matches!(field.ty.shape, Shape::Pointer(_)) {
                continue;
            }
            if !field.ty.fields().is_empty() && lists_fields(&field.ty, value) {
                self.fields(index, &field.ty, start, value, path)?;
                continue;
            }
            let description = Description::read(&field.ty, value, path)?;
            let size = description.size(&field.ty, path)?;
            self.fix_value(index, &field.ty, start, &description, size, path)?;
            if let Some((_, stride)) = scalars::item_of(&field.ty) {
                let shape = value.read("shape", path)?.unwrap_or_default();
                let extent = Extent { bytes: size.saturating_add(start.into()), start: start.into(), shape };
                self.fix_length(index, size / u64::from(stride), extent);
            }
        }
        Ok(())
    }
}
