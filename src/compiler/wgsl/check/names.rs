//! What a name means, and what to say of one that means nothing.

use super::Checker;
use crate::diagnostic::{Diagnostic, Missing};
use crate::source::Span;
use crate::wgsl::builtin::Builtin;
use crate::wgsl::report::{Fact, suggest, unknown};
use crate::wgsl::syntax::{Expr, ExprKind, Name, Path};
use crate::wgsl::tree::{FunctionId, LocalId, OverrideId, VariableId};
use crate::wgsl::types::{Scalar, Texture, TextureClass, Type, TypeId};
use crate::wgsl::words::{Access, AddressSpace, Dimension, TexelFormat, position};

#[derive(Clone, Copy)]
pub enum Global {
    /// The index in the module's constants.
    Const(usize),
    Override(OverrideId),
    Variable(VariableId),
    Type(TypeId),
    Function(FunctionId),
    Failed,
}

/// A predeclared type, or what makes one from a template list.
#[derive(Clone, Copy)]
pub enum Generator {
    Complete(Type),
    Vector(u8),
    /// Columns and rows.
    Matrix(u8, u8),
    Array,
    BindingArray,
    Atomic,
    Pointer,
    Buffer,
    Sampled(Dimension),
    Multisampled,
    Storage(Dimension),
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Local(LocalId),
    Global(Global),
    Generator(Generator),
    Builtin(Builtin),
    Enumerant,
}

/// For names of other languages, and of what we lack.
const FOREIGN: [(&str, &str); 12] = [
    ("int long short", "WGSL's signed integer is 'i32'"),
    ("uint unsigned usize ulong", "WGSL's unsigned integer is 'u32'"),
    ("float double", "WGSL's float is 'f32'"),
    ("float2 float3 float4", "WGSL's vectors of floats are 'vec2f', 'vec3f' and 'vec4f'"),
    ("u8 i8 u16 i16", "WGSL's integers have 32 bits: pack smaller ones into a 'u32'"),
    ("void", "a function with no result has no '->'"),
    ("barrier __syncthreads", "WGSL's barrier is 'workgroupBarrier()'"),
    ("get_global_id gl_GlobalInvocationID threadIdx", "add the parameter `@builtin(global_invocation_id) id: vec3u`"),
    ("lerp", "WGSL calls it 'mix'"),
    ("rsqrt inversesqrt", "WGSL calls it 'inverseSqrt'"),
    ("isnan isNan isinf isInf", "WGSL may assume that no value is NaN or infinite: test the bits of `bitcast<u32>(x)`"),
    (
        "ray_query acceleration_structure RayDesc",
        "ray queries are an experiment of wgpu's, which clscope does not have",
    ),
];

const COMMON_TYPES: &str = "array atomic bool f16 f32 i32 u32 vec2 vec3 vec4 vec2f vec3f vec4f vec2u vec3u vec4u vec2i \
    vec3i vec4i mat2x2 mat3x3 mat4x4 mat2x2f mat3x3f mat4x4f sampler texture_2d texture_3d texture_storage_2d";

fn generator(name: &str) -> Option<Generator> {
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
    let suffix = |letter| b"iufh".iter().position(|&known| known == letter).map(|index| Scalar::ALL[2 + index]);
    let texture = |dimension, class| Generator::Complete(Type::Texture(Texture { dimension, class }));
    let shape = |prefix| name.strip_prefix(prefix).and_then(Dimension::named);
    Some(match *name.as_bytes() {
        [b'v', b'e', b'c', n] => Generator::Vector(size(n)?),
        [b'v', b'e', b'c', n, letter] => Generator::Complete(Type::Vector(suffix(letter)?, size(n)?)),
        [b'm', b'a', b't', columns, b'x', rows] => Generator::Matrix(size(columns)?, size(rows)?),
        [b'm', b'a', b't', columns, b'x', rows, letter @ (b'f' | b'h')] => {
            Generator::Complete(Type::Matrix { scalar: suffix(letter)?, columns: size(columns)?, rows: size(rows)? })
        }
        _ => match name {
            "array" => Generator::Array,
            "binding_array" => Generator::BindingArray,
            "atomic" => Generator::Atomic,
            "ptr" => Generator::Pointer,
            "buffer" => Generator::Buffer,
            "sampler" | "sampler_comparison" => Generator::Complete(Type::Sampler { compares: name != "sampler" }),
            "texture_external" => texture(Dimension::D2, TextureClass::External),
            "texture_depth_multisampled_2d" => texture(Dimension::D2, TextureClass::DepthMultisampled),
            "texture_multisampled_2d" => Generator::Multisampled,
            _ if let Some(shape) =
                shape("texture_depth_").filter(|it| !matches!(it, Dimension::D1 | Dimension::D3)) =>
            {
                texture(shape, TextureClass::Depth)
            }
            _ if let Some(shape) = shape("texture_storage_").filter(|it| *it < Dimension::Cube) => {
                Generator::Storage(shape)
            }
            _ if let Some(shape) = shape("texture_") => Generator::Sampled(shape),
            _ => Generator::Complete(Type::Scalar(Scalar::named(name)?)),
        },
    })
}

impl<'a> Checker<'a> {
    pub(super) fn meaning(&mut self, path: &Path<'a>) -> Option<Meaning> {
        let name = path.name.text;
        if self.report.log.is_some() {
            self.report.note(path.name.span, Fact::Uses(self.declared_at(path).unwrap_or_default()));
        }
        let is_enumerant =
            || [AddressSpace::NAMES, Access::NAMES, TexelFormat::NAMES].iter().any(|it| it.contains(&name));
        let meaning = match (path.local, self.globals.get(name)) {
            (Some(local), _) if self.body.function[local].ty == TypeId::ERROR => return None,
            (Some(local), _) => Meaning::Local(local),
            (_, Some((Global::Failed, _))) => return None,
            (_, Some(&(global, _))) => Meaning::Global(global),
            _ if let Some(generator) = generator(name) => return Some(Meaning::Generator(generator)),
            _ if let Some(builtin) = Builtin::named(name) => return Some(Meaning::Builtin(builtin)),
            _ if is_enumerant() => Meaning::Enumerant,
            _ => {
                self.undeclared(path.name);
                // They may name what is missing too.
                path.template.iter().for_each(|argument| self.look_for_undeclared(argument));
                return None;
            }
        };
        self.no_template(path).map(|()| meaning)
    }

    fn declared_at(&self, path: &Path) -> Option<Span> {
        let local = path.local.map(|local| self.body.function[local].span);
        local.or(self.globals.get(path.name.text).map(|(_, span)| *span))
    }

    fn look_for_undeclared(&mut self, argument: &Expr<'a>) {
        if let ExprKind::Path(path) = &argument.kind {
            self.meaning(path);
        }
    }

    pub(super) fn no_template(&mut self, path: &Path) -> Option<()> {
        match path.template.first() {
            Some(first) => self.fail(first.span, &format!("'{}' takes no template list", path.name.text)),
            None => Some(()),
        }
    }

    /// The error for a name that is not the `wanted` kind of thing.
    pub(super) fn misused<T>(&mut self, path: &Path, meaning: Meaning, wanted: &str) -> Option<T> {
        self.report_misuse(path, meaning, wanted);
        None
    }

    fn report_misuse(&mut self, path: &Path, meaning: Meaning, wanted: &str) {
        let (name, is) = (
            path.name,
            match meaning {
                Meaning::Generator(_) | Meaning::Global(Global::Type(_)) => "a type",
                Meaning::Builtin(_) | Meaning::Global(Global::Function(_)) => "a function",
                Meaning::Enumerant => "only for template lists",
                _ => "a value",
            },
        );
        let mut error = Diagnostic::error(name.span, format!("'{}' is {is}, and {wanted} is needed here", name.text));
        if let Some(declared) = self.declared_at(path) {
            error = error.with_note(declared, format!("'{}' is declared here", name.text));
        }
        self.report.add(error);
    }

    fn undeclared(&mut self, Name { text, span }: Name<'a>) {
        if self.shader.skipped.contains(text) || self.report.is_full() || !self.unresolved.insert(text) {
            return;
        }
        let error = Diagnostic::error(span, format!("'{text}' is not declared"));
        let locals = &self.body.function.locals;
        let error = if let Some((_, hint)) = FOREIGN.iter().find(|(names, _)| names.split(' ').any(|it| it == text)) {
            error.with_hint(*hint)
        } else if let Some(gone) = locals.iter().rfind(|local| local.name == text) {
            error.with_note(gone.span, "this declaration lasts only to the end of its block")
        } else {
            let declared = locals.iter().map(|local| local.name.as_str()).chain(self.globals.keys().copied());
            // A name in capitals is a constant that the host was to supply, not a slip for `length` or `max`.
            let predeclared = Builtin::NAMES.iter().copied().chain(COMMON_TYPES.split(' '));
            let mut known = declared.chain(predeclared.filter(|_| text.contains(char::is_lowercase)));
            suggest(error.with_missing(Missing::Macro(text.into())), text, &mut known)
        };
        self.report.add(error);
    }

    /// The index in `known`, which are `what`, of the word that `expr` is.
    pub(super) fn enumerant(&mut self, expr: &Expr<'a>, what: &str, known: &[&str]) -> Option<usize> {
        let ExprKind::Path(path) = &expr.kind else { return self.fail(expr.span, &format!("{what} is needed here")) };
        if path.local.is_some() || self.globals.contains_key(path.name.text) {
            let meaning = self.meaning(path)?;
            return self.misused(path, meaning, what);
        }
        self.no_template(path)?;
        let index = position(known, path.name.text);
        if index.is_none() {
            let error = unknown(path.name.text, expr.span, what, known);
            self.report.add(error.with_missing(Missing::Macro(path.name.text.into())));
        }
        index
    }
}
