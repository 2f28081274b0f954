//! A compilation as bytes. The wasm module that runs kernels has no C++ front end, and so asks the module that has one.
//!
//! Both ends are of one build, so the format has no version and is never stored. What only WGSL has is left out.

use std::io::{Read, Result, Write};

pub(crate) use borsh::{BorshDeserialize as Decode, BorshSerialize as Encode};

use crate::{Compilation, Includes, Input, Language, Target, compile_cuda, refuse};

/// Takes a request to [`answer`], and gives the answer or the reason why there is none.
type Courier<'a> = dyn Fn(&[u8]) -> std::result::Result<Vec<u8>, String> + 'a;

/// Asks for the compilation of a CUDA source.
pub fn ask(input: &Input, target: &Target, send: &Courier) -> Compilation {
    match send(&encode(&(input.source, input.file_name, input.options, target))) {
        Ok(answer) => decode(&answer),
        Err(reason) => refuse(input, reason),
    }
}

pub fn answer(request: &[u8], includes: &dyn Includes) -> Vec<u8> {
    let (source, file_name, options, target): (String, String, String, Target) = decode(request);
    let language = Some(Language::Cuda);
    encode(&compile_cuda(
        &Input { source: &source, file_name: &file_name, language, options: &options, includes },
        &target,
    ))
}

fn encode(value: &impl Encode) -> Vec<u8> {
    borsh::to_vec(value).expect("floats are held as bits, and a vector takes any bytes")
}

fn decode<T: Decode>(bytes: &[u8]) -> T {
    borsh::from_slice(bytes).expect("both ends are of one build")
}

/// Encodes a collection that borsh does not know.
pub(crate) fn encode_items<'a, Items>(items: &'a Items, writer: &mut impl Write) -> Result<()>
where
    &'a Items: IntoIterator<Item: Encode>,
{
    items.into_iter().collect::<Vec<_>>().serialize(writer)
}

pub(crate) fn decode_items<Items>(reader: &mut impl Read) -> Result<Items>
where
    Items: IntoIterator<Item: Decode> + FromIterator<Items::Item>,
{
    Ok(Vec::<Items::Item>::deserialize_reader(reader)?.into_iter().collect())
}
