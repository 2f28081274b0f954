//! What a CUDA launch gives where a value has a pointer: a buffer, or a texture object.
//!
//! Each gets its address at once, so that the value can be packed. The planner makes the memory afterwards.

use std::sync::Arc;

use super::given::{Given, Path};
use super::texture::Texture;
use crate::backend::DEVICE_ADDRESSES;
use crate::cl::{Result, TextureDescription};
use crate::compiler::builtins::Element;
use crate::compiler::kernel::{DataType, Shape};

/// The most buffers and texture objects that have addresses, with those of the launch's `buffers`.
const MAX_POINTED: usize = 4000;
/// From one address to the next: twice the largest buffer.
const SPACING: u64 = 2 * super::MAX_MEMORY_BYTES;

/// Memory that has an address, and has yet to be made.
pub(crate) struct Pointed {
    /// Its key in the result's `buffers`.
    pub name: String,
    /// Its path in the launch.
    pub field: String,
    pub address: u64,
    pub target: Target,
}

pub(crate) enum Target {
    /// A buffer of this type, in any form that an argument has.
    Buffer(Given, Arc<DataType>),
    /// The entry of `buffers` with that `name`.
    Named,
    /// A texture object over the buffer at this address, which comes earlier.
    Texture(TextureDescription, u64),
}

#[derive(Default)]
pub(crate) struct Pointers {
    /// In order of address.
    pub pointed: Vec<Pointed>,
    /// The path of the value that is being packed, and what the result calls that.
    root: (String, String),
    /// The structs met so far. A pointer to one from within it has only its name.
    structs: Vec<Arc<DataType>>,
}

/// Whether `given` names memory, as it may for an integer that holds an address.
pub(super) fn names_memory(given: &Given) -> bool {
    ["texture", "use", "buffer"].iter().any(|form| matches!(given.get(form), Some(Given::Text(_))))
}

impl Pointers {
    /// Says what is packed next: the value of type `ty` at `field`, which the result calls `name`.
    pub fn enter(&mut self, field: &str, name: &str, ty: &Arc<DataType>) {
        self.root = (field.to_owned(), name.to_owned());
        let item = if let Shape::Array { item, .. } = &ty.shape { item } else { ty };
        if item.holds_pointer() && !self.structs.iter().any(|known| Arc::ptr_eq(known, item)) {
            self.structs.push(item.clone());
        }
    }

    /// The address that `given` stands for, if `ty` holds one.
    pub fn address_for(&mut self, ty: &DataType, given: &Given, path: Path) -> Result<Option<u64>> {
        let item = match &ty.shape {
            Shape::Pointer(item) => self.structs.iter().find(|it| it.name == item.name).unwrap_or(item).clone(),
            Shape::Scalar(Element::ULong | Element::Long) if names_memory(given) => DataType::opaque("void".into()),
            _ => return Ok(None),
        };
        Ok(Some(match given {
            Given::Null => 0,
            _ if matches!(given.get("null"), Some(Given::Bool(true))) => 0,
            _ if matches!(given.get("texture"), Some(Given::Text(_))) => {
                let Texture { description, texels } = Texture::read(given, path)?;
                let texels = self.buffer(&texels, item, path)?;
                self.add(None, Target::Texture(description, texels), path)?
            }
            _ => self.buffer(given, item, path)?,
        }))
    }

    fn buffer(&mut self, given: &Given, item: Arc<DataType>, path: Path) -> Result<u64> {
        let Some(Given::Text(name)) = given.get("use") else {
            return self.add(None, Target::Buffer(given.clone(), DataType::buffer_of(item)), path);
        };
        given.check_keys(&["use", "offset"], path)?;
        self.within(name, given.read("offset", path)?.unwrap_or(0), path)
    }

    /// The address `offset` bytes into an entry of `buffers`.
    pub fn within(&mut self, name: &str, offset: u64, path: Path) -> Result<u64> {
        if offset > super::MAX_MEMORY_BYTES {
            return Err(path.key("offset").error("it is past the end of any buffer"));
        }
        let known = self.pointed.iter().find(|it| matches!(it.target, Target::Named) && it.name == name);
        let start = known.map(|known| known.address);
        Ok(start.map_or_else(|| self.add(Some(name), Target::Named, path), Ok)? + offset)
    }

    fn add(&mut self, name: Option<&str>, target: Target, path: Path) -> Result<u64> {
        if self.pointed.len() == MAX_POINTED {
            let advice = "point into one entry of `buffers`, with `use` and `offset`";
            return Err(path.error(format!("a launch's pointers lead to at most {MAX_POINTED} buffers; {advice}")));
        }
        let (field, address) = (path.to_string(), DEVICE_ADDRESSES.start + SPACING * self.pointed.len() as u64);
        let name = name.map_or_else(|| field.replacen(&self.root.0, &self.root.1, 1), str::to_owned);
        self.pointed.push(Pointed { name, field, address, target });
        Ok(address)
    }
}
