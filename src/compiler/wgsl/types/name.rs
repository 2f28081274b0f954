//! Types as text.

use super::{Count, TextureClass, Type, TypeId};
use crate::wgsl::tree::Module;
use crate::wgsl::words::AddressSpace;

impl Module {
    /// As WGSL spells it. A reference is spelt as what it refers to.
    pub fn type_name(&self, ty: TypeId) -> String {
        let count = |before: &str, count| match count {
            Count::Fixed(count) => format!("{before}{count}"),
            Count::Runtime => String::new(),
            Count::Override(id) => format!("{before}{}", self[id].name),
            Count::Expression(_) => format!("{before}(an override-expression)"),
        };
        match self.types[ty] {
            Type::Error => "?".into(),
            Type::Void => "no value".into(),
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, size) => format!("vec{size}<{}>", scalar.name()),
            Type::Matrix { scalar, columns, rows } => format!("mat{columns}x{rows}<{}>", scalar.name()),
            Type::Atomic(inner) => format!("atomic<{}>", self.type_name(inner)),
            Type::Array(element, n) => format!("array<{}{}>", self.type_name(element), count(", ", n)),
            Type::BindingArray(element, n) => format!("binding_array<{}{}>", self.type_name(element), count(", ", n)),
            Type::Struct(index) => self.types.structs[index as usize].name.clone(),
            Type::Buffer(Count::Runtime) => "buffer".into(),
            Type::Buffer(n) => count("buffer<", n) + ">",
            Type::Reference(view) => self.type_name(view.store),
            Type::Pointer(view) => {
                let (comma, access) =
                    if view.space == AddressSpace::Storage { (", ", view.access.name()) } else { ("", "") };
                format!("ptr<{}, {}{comma}{access}>", view.space.name(), self.type_name(view.store))
            }
            Type::Sampler { compares } => if compares { "sampler_comparison" } else { "sampler" }.into(),
            Type::Texture(texture) => {
                let shape = texture.dimension.name();
                match texture.class {
                    TextureClass::Sampled(scalar) => format!("texture_{shape}<{}>", scalar.name()),
                    TextureClass::Multisampled(scalar) => format!("texture_multisampled_{shape}<{}>", scalar.name()),
                    TextureClass::Depth => format!("texture_depth_{shape}"),
                    TextureClass::DepthMultisampled => format!("texture_depth_multisampled_{shape}"),
                    TextureClass::External => "texture_external".into(),
                    TextureClass::Storage(format, access) => {
                        format!("texture_storage_{shape}<{}, {}>", format.name(), access.name())
                    }
                }
            }
        }
    }
}
