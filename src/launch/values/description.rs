//! What a launch says of one value: the value itself, or an object such as `{ "length": 8, "fill": "iota" }`.
//!
//! A struct is an object too. If all its keys are the struct's fields, it is the struct, whatever they are called.

use super::fill::Fill;
use super::flat::{Counted, Flat, product};
use super::layout::{Items, is_open_ended, missing_field, not_a_struct};
use crate::cl::Result;
use crate::compiler::kernel::DataType;
use crate::launch::given::{Attachment, Given, Path};

/// The most axes of a `shape`, as in NumPy.
const MAX_AXES: usize = 64;

#[derive(Default)]
pub(crate) struct Description<'a> {
    pub(super) data: Option<&'a Given>,
    /// Whether `data` was given by itself, and not under that key.
    pub(super) is_bare: bool,
    pub(super) length: Option<u64>,
    pub(super) shape: Option<Vec<u64>>,
    pub(super) fill: Fill<'a>,
    /// An object with the contents of some fields, across an array of structs.
    pub(super) fields: Option<&'a Given>,
    /// Where in an array a fill starts, if only a part of it is being made.
    pub(super) first_item: u64,
}

impl<'a> Description<'a> {
    pub const KEYS: [&'static str; 7] = ["data", "length", "shape", "fill", "seed", "range", "fields"];

    /// Reads what is given for a value of type `ty`.
    pub fn read(ty: &DataType, given: &'a Given, path: Path) -> Result<Self> {
        if !given.is_object() || is_struct_value(ty, given, path)? {
            return Ok(Self { data: Some(given), is_bare: true, ..Self::default() });
        }
        given.check_keys(&Self::KEYS, path)?;
        Self::from_keys(given, path)
    }

    /// Reads those of [`Self::KEYS`] that the object `given` has, and ignores its other keys.
    pub fn from_keys(given: &'a Given, path: Path) -> Result<Self> {
        let (data, fields) = (given.get("data"), given.get("fields"));
        if let Some(other) = ["fill", "fields"].into_iter().find(|key| data.and(given.get(key)).is_some()) {
            return Err(path.error(format!("give `data` or `{other}`, not both")));
        }
        if let Some(fields) = fields.filter(|fields| !fields.is_object()) {
            return Err(fields.unexpected("an object keyed by field", path.key("fields")));
        }
        let shape: Option<Vec<u64>> = given.read("shape", path)?;
        if shape.as_ref().is_some_and(|shape| shape.len() > MAX_AXES) {
            return Err(path.key("shape").error(format!("it has more than {MAX_AXES} axes")));
        }
        Ok(Self {
            data,
            is_bare: false,
            length: given.read("length", path)?,
            shape,
            fill: Fill::read(given, path)?,
            fields,
            first_item: 0,
        })
    }

    /// For an image, whose size has been taken from the `shape`.
    pub fn without_shape(self) -> Self {
        Self { shape: None, ..self }
    }

    pub(super) fn data_path<'p>(&self, path: &'p Path<'p>) -> Path<'p> {
        if self.is_bare { *path } else { path.key("data") }
    }

    /// The bytes that the value takes. Overflow gives `u64::MAX`.
    pub fn size(&self, ty: &DataType, path: Path) -> Result<u64> {
        if !is_open_ended(ty) {
            return Ok(ty.size.into());
        }
        let Some(tail) = ty.fields().last() else {
            let items = Items::or_single(ty);
            return Ok(self.count(items, path)?.saturating_mul(items.stride as u64));
        };
        let data_path = self.data_path(&path);
        let tail_size = match self.data {
            Some(Given::Attached(Attachment { element: None, bytes })) => {
                return Ok((bytes.len() as u64).max(tail.offset.into()));
            }
            Some(value @ Given::Object(_)) => {
                let given = value.entry(&tail.name).ok_or_else(|| missing_field(ty, tail, data_path))?;
                let path = data_path.key(&tail.name);
                Description::read(&tail.ty, given, path)?.size(&tail.ty, path)?
            }
            Some(other) if ty.fields().len() > 1 => return Err(not_a_struct(ty, other, data_path)),
            _ => self.size(&tail.ty, path)?,
        };
        Ok(tail_size.saturating_add(tail.offset.into()))
    }

    /// How many items an array without a length is to have.
    fn count(&self, items: Items, path: Path) -> Result<u64> {
        let (name, data_path) = (&items.ty.name, self.data_path(&path));
        if items.stride == 0 {
            let example = r#"{ "buffer": "float", "length": 1024 }"#;
            return Err(path.error(format!("{name} has no size; give a typed array, or a type as in {example}")));
        }
        let divide = |numbers, element| {
            let counted = Counted { numbers, element, shape: self.shape.as_deref(), length: None };
            counted.divide(items, data_path).map(|division| division.items)
        };
        match (self.length, self.data, &self.shape) {
            (Some(length), ..) => Ok(length),
            (_, Some(data), _) if self.is_bare && data.number().is_some() => {
                Err(path.error(r#"this is an array: give its elements in a list, or { "length": … }"#))
            }
            (_, Some(data), _) => match (Flat::of(data), data) {
                (Some(Flat::Typed(element, bytes)), _) => divide((bytes.len() / element.size()) as u64, Some(element)),
                (Some(flat), _) => divide(flat.len() as u64, None),
                (_, Given::List(values)) => Ok(values.len() as u64),
                (_, Given::Attached(Attachment { bytes, .. })) if bytes.len().is_multiple_of(items.stride) => {
                    Ok((bytes.len() / items.stride) as u64)
                }
                (_, Given::Attached(_)) => Err(data_path.error(format!("expected whole elements of type {name}"))),
                _ => Ok(1),
            },
            (_, _, Some(shape)) => divide(product(shape), None),
            _ => self.count_by_column(items, path),
        }
    }

    /// The length of the first of `fields` that has one.
    fn count_by_column(&self, items: Items, path: Path) -> Result<u64> {
        let fields_path = path.key("fields");
        for field in items.ty.fields() {
            let Some(column) = self.fields.and_then(|fields| fields.get(&field.name)) else { continue };
            let (ty, path) = (DataType::buffer_of(field.ty.clone()), fields_path.key(&field.name));
            let column = Description::of_column(&ty, column, path)?;
            if column.data.is_some() || column.length.is_some() {
                return column.count(Items::or_single(&ty), path);
            }
        }
        Err(path.error("a buffer needs `data` or a `length`"))
    }

    /// Reads an entry of `fields`, where one number, or one struct, is for every item.
    pub(super) fn of_column(ty: &DataType, given: &'a Given, path: Path) -> Result<Self> {
        let column = Self::read(ty, given, path)?;
        let is_single = column.is_bare && (given.is_object() || given.number().is_some());
        Ok(if is_single { Self { fill: Fill::Value(given), is_bare: true, ..Self::default() } } else { column })
    }
}

/// Whether the object `given` lists the fields of `ty`, or of the one struct that a pointer is to point to.
fn is_struct_value(ty: &DataType, given: &Given, path: Path) -> Result<bool> {
    let items = Items::of(ty);
    let fields = items.map_or(ty, |items| items.ty).fields();
    if fields.is_empty() || items.is_some_and(|items| items.length.is_some_and(|length| length != 1)) {
        return Ok(false);
    }
    let is_field = |key: &str| fields.iter().any(|field| field.name == key);
    let Some(items) = items else {
        return Ok(given.keys().any(|key| !Description::KEYS.contains(&key)) || given.keys().all(is_field));
    };
    if given.keys().any(|key| !Description::KEYS.contains(&key)) {
        // A slip in a description, such as `lenght`, is better reported as one.
        return Ok(given.keys().any(is_field) || !given.keys().any(|key| Description::KEYS.contains(&key)));
    }
    if given.keys().all(is_field) && given.entries().len() == fields.len() && given.get("data").is_none() {
        return Err(path.error(format!(
            r#"this could be one {} or describe a buffer; put a struct in a list, or add "fields": {{}} for a buffer"#,
            items.ty.name
        )));
    }
    Ok(false)
}
