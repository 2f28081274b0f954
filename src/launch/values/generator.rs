//! Makes any part of a buffer whose contents are a fill, without making the rest.

use std::sync::Arc;

use super::description::Description;
use super::fill::Fill;
use super::layout::{Items, is_open_ended};
use super::pack::Packer;
use crate::cl::Result;
use crate::compiler::kernel::DataType;
use crate::launch::given::{Given, Path};

/// A [`Description`] that owns what it says.
pub(crate) struct Generator {
    /// An array without a length.
    ty: Arc<DataType>,
    /// `value` replaces it, if there is one.
    fill: Fill<'static>,
    value: Option<Given>,
    fields: Option<Given>,
    seed: u64,
    may_overflow: bool,
}

impl Generator {
    /// `None` unless each item's bytes follow from its index alone. `seed` and `may_overflow` are as for a [`Packer`].
    pub fn of(ty: &Arc<DataType>, contents: &Description, seed: u64, may_overflow: bool) -> Option<Self> {
        let ty = match ty.fields() {
            [only] if only.offset == 0 => &only.ty,
            _ => ty,
        };
        let is_listed = |(_, column): &(String, Given)| {
            matches!(column, Given::List(_) | Given::Attached(_))
                || ["data", "length"].iter().any(|key| column.get(key).is_some())
        };
        let is_array = is_open_ended(ty) && Items::of(ty).is_some_and(|items| items.stride > 0) && !ty.holds_pointer();
        if !is_array || contents.data.is_some() || contents.fields.is_some_and(|it| it.entries().iter().any(is_listed))
        {
            return None;
        }
        let (fill, value) = match contents.fill {
            Fill::Zero => (Fill::Zero, None),
            Fill::Iota => (Fill::Iota, None),
            Fill::Random { seed, range } => (Fill::Random { seed, range }, None),
            Fill::Value(value) => (Fill::Zero, Some(value.clone())),
        };
        Some(Self { ty: ty.clone(), fill, value, fields: contents.fields.cloned(), seed, may_overflow })
    }

    /// Fills `bytes` from `offset` on. If it fails, it fails for any offset.
    pub fn read(&self, offset: u64, bytes: &mut [u8], path: Path) -> Result<()> {
        let stride = Items::or_single(&self.ty).stride;
        let (first_item, within) = (offset / stride as u64, (offset % stride as u64) as usize);
        let fill = self.value.as_ref().map_or(self.fill, Fill::Value);
        let contents = Description { fill, fields: self.fields.as_ref(), first_item, ..Description::default() };
        let mut packer = Packer { seed: self.seed, may_overflow: self.may_overflow, pointers: None };
        if let Some(items) = packer.pack(&self.ty, &contents, (within + bytes.len()).next_multiple_of(stride), path)? {
            bytes.copy_from_slice(&items[within..][..bytes.len()]);
        }
        Ok(())
    }
}
