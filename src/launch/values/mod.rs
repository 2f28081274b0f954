//! Values of a kernel's types: from what a launch gives to bytes, and from bytes to a result.
//!
//! `description` reads what is said of a value, and works out its size. `pack` then writes it, with `flat` for numbers
//! that come in one list and `fill` for generated ones. `contents` reads bytes back. All walk types through `layout`.
//! `generator` packs only the part of a fill that is asked for.

mod contents;
mod description;
mod fill;
mod flat;
mod generator;
mod layout;
mod pack;

pub(crate) use contents::count_numbers;
pub use contents::{Contents, Part};
pub(crate) use description::Description;
pub(crate) use fill::split_mix;
pub(crate) use flat::{Flat, product};
pub(crate) use generator::Generator;
pub(crate) use layout::{
    Census, Items, Members, Slot, array_of, check_field_names, field_range, for_each_run, lanes, not_a_struct,
};
pub(crate) use pack::Packer;
