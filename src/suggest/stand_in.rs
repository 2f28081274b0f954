//! A CUDA kernel whose memory is all among its arguments, to be guessed for in place of one that has pointers in structs
//! or in integers, variables that the host fills, or textures.

use super::spell::{Address, list, object, quoted};
use crate::compiler::builtins::Element;
use crate::compiler::cuda::{self, Handles, Linkage, PointerField, TextureRead};
use crate::compiler::ir::*;

/// The sides of a texture, by its number of coordinates. No read can go outside one, so any size does.
const TEXTURE_SIZES: [&[u32]; 4] = [&[4096], &[256], &[64, 64], &[16, 16, 16]];

pub struct StandIn {
    /// Its kernel takes the original's arguments, then a buffer for each of `fields` and for each variable.
    pub module: Module,
    fields: Vec<PointerField>,
    variable_count: usize,
    textures: Vec<TextureRead>,
}

impl StandIn {
    /// `None` if the kernel needs none.
    pub fn of(original: &Module, kernel: usize) -> Option<Self> {
        original.kernels[kernel].cuda.as_ref()?;
        let mut variables = cuda::variables_of(original, kernel, &|_| false);
        variables.retain(|&id| original.global(id).initializer.is_none() && original.global(id).data_type.is_some());
        let Handles { textures, pointers: integers } = Handles::of_kernel(original, kernel);
        let fields = [cuda::pointer_fields(&original.kernels[kernel]), integers.clone()].concat();
        if fields.is_empty() && variables.is_empty() && textures.is_empty() {
            return None;
        }
        let variable_count = variables.len();
        let mut module = cuda::link(original, kernel, &Linkage { integers, variables, ..Linkage::default() });
        module.functions.iter_mut().for_each(replace_texture_reads);
        Some(Self { module, fields, variable_count, textures })
    }

    /// Splits what has been guessed for the added arguments into the values of pointers, and those of variables. It adds
    /// a texture for each that the kernel reads.
    pub fn place<'a>(&self, added: Vec<(&'a str, String)>) -> (Vec<Address>, Vec<(&'a str, String)>) {
        let mut added = added.into_iter();
        let fields = self.fields.iter().zip(added.by_ref());
        let mut addresses: Vec<_> =
            fields.map(|(field, (_, json))| Address { argument: field.argument, offset: field.offset, json }).collect();
        addresses.extend(self.textures.iter().map(texture));
        (addresses, added.take(self.variable_count).collect())
    }
}

fn texture(&TextureRead { argument, offset, texel, channels, axes }: &TextureRead) -> Address {
    let channel = if texel == Element::Float { "float" } else { "uchar" };
    let name = if channels == 1 { channel.to_owned() } else { format!("{channel}{channels}") };
    let size = list(TEXTURE_SIZES[usize::from(axes).min(3)].iter().map(u32::to_string));
    Address {
        argument,
        offset,
        json: object(&[("texture", quoted(&name)), ("size", size), ("fill", quoted("random"))]),
    }
}

/// Makes every texel 1.
fn replace_texture_reads(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    body.visit_blocks_mut(&mut |block| {
        for read in &mut block.instructions {
            let Some(ty) = cuda::texel_of(&read.op).and_then(Element::ir_type) else { continue };
            let one = function.constant(ty, if ty.is_float() { eval::float_bits(ty, 1.0) } else { 1 });
            let always = function.constant(Type::Bool, 1);
            *read = Instruction::new(Op::Select, &[always, one, one], &read.results, read.span);
        }
    });
    function.body = body;
}
