//! Answers, and OpenCL's protocol of asking first for the size and then for the value.

use crate::error::Result;
use crate::format::ImageFormat;
use crate::handle::Handle;
use crate::require;
use clscope_device::query::Answer;

/// `CL_NAME_VERSION_MAX_NAME_SIZE`
const NAME_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Plain(Answer),
    /// `cl_int`
    Int(i32),
    /// An array of `cl_ulong`.
    Ulongs(Vec<u64>),
    Handle(Option<Handle>),
    Handles(Vec<Handle>),
    Format(ImageFormat),
    /// In C, the output holds the caller's pointers, and the binding writes through them.
    Binaries(Vec<Vec<u8>>),
}

impl From<Answer> for Value {
    fn from(answer: Answer) -> Self {
        Value::Plain(answer)
    }
}

impl Value {
    pub(crate) fn handles(&self) -> &[Handle] {
        match self {
            Value::Handle(handle) => handle.as_slice(),
            Value::Handles(handles) => handles,
            _ => &[],
        }
    }

    /// Gives the size, after writing the bytes if there is an output. A short output is left alone, and so is the tail
    /// of a long one. `spell` gives the pointer that stands for a handle.
    pub fn write(&self, output: Option<&mut [u8]>, spell: &dyn Fn(Handle) -> usize) -> Result<usize> {
        let bytes = self.bytes(spell);
        let size = if let Value::Binaries(binaries) = self { binaries.len() * size_of::<usize>() } else { bytes.len() };
        if let Some(output) = output {
            require!(
                output.len() >= size,
                INVALID_VALUE,
                "the answer has {size} bytes, and the output only {}",
                output.len()
            );
            output[..bytes.len()].copy_from_slice(&bytes);
        }
        Ok(size)
    }

    fn bytes(&self, spell: &dyn Fn(Handle) -> usize) -> Vec<u8> {
        match self {
            Value::Plain(answer) => answer_bytes(answer),
            Value::Int(number) => number.to_ne_bytes().into(),
            Value::Ulongs(numbers) => numbers.iter().flat_map(|number| number.to_ne_bytes()).collect(),
            Value::Handle(handle) => handle.map_or(0, spell).to_ne_bytes().into(),
            Value::Handles(handles) => handles.iter().flat_map(|handle| spell(*handle).to_ne_bytes()).collect(),
            Value::Format(format) => [format.order, format.data_type].into_iter().flat_map(u32::to_ne_bytes).collect(),
            Value::Binaries(_) => Vec::new(),
        }
    }
}

fn answer_bytes(answer: &Answer) -> Vec<u8> {
    // `size_t` has the host's width, whatever the device's.
    let size = |size: &u64| usize::try_from(*size).unwrap_or(usize::MAX).to_ne_bytes();
    match answer {
        Answer::Bool(flag) => u32::from(*flag).to_ne_bytes().into(),
        Answer::Uint(number) => number.to_ne_bytes().into(),
        Answer::Ulong(number) => number.to_ne_bytes().into(),
        Answer::Size(number) => size(number).into(),
        Answer::Sizes(numbers) => numbers.iter().flat_map(size).collect(),
        Answer::Text(text) => [text.as_bytes(), &[0]].concat(),
        Answer::NameVersions(list) => list.iter().flat_map(|(name, version)| name_version(name, *version)).collect(),
        Answer::Bytes(bytes) => bytes.clone(),
    }
}

fn name_version(name: &str, version: u32) -> impl Iterator<Item = u8> {
    let padded = name.bytes().take(NAME_BYTES - 1).chain(std::iter::repeat(0)).take(NAME_BYTES);
    version.to_ne_bytes().into_iter().chain(padded)
}
