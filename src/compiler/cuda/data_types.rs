//! Shows the toolkit's types to the host as the numbers that they stand for. They are structs in C++, but a launch should
//! take a `float4` or a `__half` as it does in any other language.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::builtins::Element;
use crate::ir::Module;
use crate::kernel::{DataType, Field, Shape};

/// How the names of the vector types start, less a `u`.
const VECTORS: [&str; 7] = ["char", "short", "int", "long", "longlong", "float", "double"];

pub(super) fn describe_as_numbers(module: &mut Module) {
    let mut types = Redescribed::default();
    let arguments = module.kernels.iter_mut().flat_map(|kernel| &mut kernel.arguments).map(|it| &mut it.data_type);
    for ty in arguments.chain(module.globals.iter_mut().flat_map(|global| &mut global.data_type)) {
        *ty = types.of(ty);
    }
}

/// By the address of a type, which its entry keeps alive, the type and what it becomes.
#[derive(Default)]
struct Redescribed(FxHashMap<*const DataType, [Arc<DataType>; 2]>);

impl Redescribed {
    fn of(&mut self, ty: &Arc<DataType>) -> Arc<DataType> {
        if let Some([_, known]) = self.0.get(&Arc::as_ptr(ty)) {
            return known.clone();
        }
        let mut fields = || ty.fields().iter().map(|field| Field { ty: self.of(&field.ty), ..field.clone() }).collect();
        let shape = match ty.shape {
            Shape::Struct(_) => {
                let fields: Vec<_> = fields();
                numbers_in(&ty.name, &fields).unwrap_or(Shape::Struct(fields))
            }
            Shape::Union(_) => Shape::Union(fields()),
            Shape::Array { ref item, length, stride } => Shape::Array { item: self.of(item), length, stride },
            Shape::Pointer(ref item) => Shape::Pointer(self.of(item)),
            _ => return ty.clone(),
        };
        let described = DataType::new(ty.name.clone(), ty.size, ty.align, shape);
        self.0.insert(Arc::as_ptr(ty), [ty.clone(), described.clone()]);
        described
    }
}

/// The shape of the struct called `name`, if it is one of the toolkit's numbers or vectors. The floats that a launch has
/// no type for, such as `__nv_bfloat16`, are their bits.
fn numbers_in(name: &str, fields: &[Field]) -> Option<Shape> {
    let name = name.trim_start_matches("struct ");
    let Shape::Scalar(element) = fields.first()?.ty.shape else { return None };
    let stem = name.trim_start_matches('u').split(['1', '2', '3', '4']).next()?;
    let is_vector = VECTORS.contains(&stem) && name.split('_').next()?.ends_with(|it: char| it.is_ascii_digit());
    let is_uniform = fields.iter().all(|field| field.ty.shape == Shape::Scalar(element));
    if !is_uniform || !(is_vector || name.starts_with("__half") || name.starts_with("__nv_")) {
        return None;
    }
    Some(match fields.len() {
        1 => Shape::Scalar(if name == "__half" { Element::Half } else { element }),
        lanes => Shape::Vector { element, lanes: lanes as u8 },
    })
}
