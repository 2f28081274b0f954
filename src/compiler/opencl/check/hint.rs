//! Messages for common mistakes: misspelt names, CUDA's and C's spellings, and missing address spaces.

use super::{Checker, Meaning, Name};
use crate::builtins::{self, Access, Element};
use crate::diagnostic::nearest;
use crate::diagnostic::{Diagnostic, Missing};
use crate::ir::AddressSpace;
use crate::opencl::tree::ExprId;
use crate::opencl::types::{Qualified, TypeId, TypeKind, numeric_type_named, space_name};
use crate::preprocess::Punct;
use crate::source::Span;

/// CUDA's names, and what to write instead.
#[rustfmt::skip]
const CUDA: &[(&str, &str)] = &[
    ("threadIdx", "get_local_id(0) for threadIdx.x"), ("blockIdx", "get_group_id(0) for blockIdx.x"),
    ("blockDim", "get_local_size(0) for blockDim.x"), ("gridDim", "get_num_groups(0) for gridDim.x"),
    ("warpSize", "get_max_sub_group_size()"), ("__global__", "'kernel'"), ("__shared__", "'local'"),
    ("__constant__", "'constant'"), ("__device__", "nothing in its place"), ("__host__", "nothing in its place"),
    ("__forceinline__", "'inline'"), ("__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE)"),
    ("__threadfence", "mem_fence(CLK_GLOBAL_MEM_FENCE)"), ("atomicAdd", "atomic_add"), ("atomicSub", "atomic_sub"),
    ("atomicMin", "atomic_min"), ("atomicMax", "atomic_max"), ("atomicAnd", "atomic_and"), ("atomicOr", "atomic_or"),
    ("atomicXor", "atomic_xor"), ("atomicInc", "atomic_inc"), ("atomicExch", "atomic_xchg"),
    ("atomicCAS", "atomic_cmpxchg"), ("__popc", "popcount"), ("__clz", "clz"), ("__mul24", "mul24"),
    ("__fdividef", "native_divide"), ("__shfl_sync", "sub_group_shuffle"), ("__ldg", "a plain load"),
    ("__shfl_down_sync", "sub_group_shuffle_down"), ("__ballot_sync", "sub_group_ballot"),
];

/// Other names that people expect, and why they are missing.
#[rustfmt::skip]
const ABSENT: &[(&str, &str)] = &[
    ("malloc calloc free new", "a kernel cannot allocate memory; pass a buffer, or declare an array of a fixed size"),
    ("memcpy memset strlen strcmp strcpy", "OpenCL C has no C library; write a loop"),
    ("rand srand random", "OpenCL C has no random numbers; write a generator, or pass them in a buffer"),
    ("int8_t int16_t int32_t int64_t", "write char, short, int or long, which have 8, 16, 32 and 64 bits"),
    ("uint8_t uint16_t uint32_t uint64_t", "write uchar, ushort, uint or ulong, which have 8, 16, 32 and 64 bits"),
    ("vec2 vec3 vec4", "the vector types are float2, float3 and float4"),
    ("template class namespace using nullptr constexpr", "that is C++, and this compiler reads OpenCL C"),
    ("pipe reserve_id_t read_pipe write_pipe", "pipes are not supported"),
    ("queue_t ndrange_t clk_event_t enqueue_kernel get_default_queue", "device-side enqueue is not supported"),
    ("generic atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_flag memory_order memory_scope",
        "it needs the build option -cl-std=CL3.0 or -cl-std=CL2.0"),
];

const KEYWORDS: [&str; 14] = [
    "kernel",
    "__kernel",
    "global",
    "__global",
    "local",
    "__local",
    "constant",
    "__constant",
    "const",
    "void",
    "float",
    "int",
    "unsigned",
    "return",
];

fn is_spelt_like_a_macro(name: &str) -> bool {
    name.contains(|letter: char| letter.is_ascii_uppercase())
        && !name.contains(|letter: char| letter.is_ascii_lowercase())
}

/// A hint for a name that belongs to another language, version or device.
fn foreign_hint(name: &str) -> Option<String> {
    let is_math = |stem: &&str| builtins::is_builtin(stem) && !builtins::is_builtin(name);
    if let Some((_, instead)) = CUDA.iter().find(|(known, _)| *known == name) {
        Some(format!("'{name}' is CUDA; in OpenCL C, write {instead}"))
    } else if let Some((_, why)) = ABSENT.iter().find(|(names, _)| names.split(' ').any(|known| known == name)) {
        Some((*why).to_owned())
    } else if let Some(ty) = name.strip_prefix("make_").filter(|ty| numeric_type_named(ty).is_some()) {
        Some(format!("'{name}' is CUDA; in OpenCL C, write ({ty})(...)"))
    } else if let Some(ty) = name.strip_prefix("cl_").filter(|ty| numeric_type_named(ty).is_some()) {
        Some(format!("'{name}' is the host's name; in a kernel, write '{ty}'"))
    } else if let Some(stem) = name.trim_start_matches('_').strip_suffix('f').filter(is_math) {
        Some(format!("write '{stem}', which takes every floating type"))
    } else {
        builtins::requirement(name).map(|requirement| format!("'{name}' needs {requirement}"))
    }
}

impl Checker<'_> {
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, is_called: bool) -> ExprId {
        if self.unknown_types.contains(&name.symbol) {
            return self.error_expression(name.span);
        }
        let text = self.text(name.symbol);
        let what = if is_called { "call to undeclared function" } else { "use of undeclared identifier" };
        let functions = if is_called { builtins::names() } else { Vec::new() };
        let fits = |meaning| {
            if is_called {
                matches!(meaning, Meaning::Function)
            } else {
                matches!(meaning, Meaning::Variable(_) | Meaning::Enumerator(..))
            }
        };
        let others = functions.iter().map(String::as_str).chain((!is_called).then_some("return"));
        let mut error = self.unknown_name(format!("{what} '{text}'"), name, fits, others);
        if is_called && error.hint.is_none() {
            error = error.with_hint("a function must be defined or declared above its first call");
        }
        self.scopes.bind(name, Meaning::Undeclared);
        self.reject(error)
    }

    #[cold]
    pub fn unknown_type(&mut self, name: Name) {
        let text = self.text(name.symbol);
        if let Some(Meaning::Tag(kind, _)) = self.scopes.find_tag(name.symbol).map(|binding| binding.meaning) {
            let error =
                Diagnostic::error(name.span, format!("must use '{}' tag to refer to type '{text}'", kind.keyword()));
            return self.report(error.with_hint(format!("write '{} {text}', or add a typedef", kind.keyword())));
        }
        if self.unknown_types.insert(name.symbol) {
            let vectors: Vec<_> = Element::NUMBERS
                .iter()
                .flat_map(|element| [2, 3, 4].map(|lanes| format!("{}{lanes}", element.name())))
                .collect();
            let others = KEYWORDS.into_iter().chain(vectors.iter().map(String::as_str));
            let error = self.unknown_name(
                format!("unknown type name '{text}'"),
                name,
                |meaning| matches!(meaning, Meaning::Typedef(_)),
                others,
            );
            self.report(error);
        }
    }

    fn unknown_name<'c>(
        &'c self,
        message: String,
        name: Name,
        fits: impl Fn(Meaning) -> bool,
        others: impl Iterator<Item = &'c str>,
    ) -> Diagnostic {
        let (text, error) = (self.text(name.symbol), Diagnostic::error(name.span, message));
        if let Some(hint) = foreign_hint(text) {
            return error.with_hint(hint);
        }
        let declared = self.scopes.bindings().iter().filter(|binding| fits(binding.meaning));
        let near =
            nearest(text, &mut others.chain(declared.map(|binding| -> &'c str { self.text(binding.name.symbol) })));
        let guess = near.map(|near| format!("did you mean '{near}'?"));
        if !is_spelt_like_a_macro(text) {
            return Diagnostic { hint: guess, ..error };
        }
        let hint = format!("if the host program defines it, add '-D {text}=...' to the build options");
        error
            .with_hint(guess.map_or(hint.clone(), |guess| format!("{guess} Or, {hint}")))
            .with_missing(Missing::Macro(text.into()))
    }

    #[cold]
    pub(super) fn no_member(&self, ty: TypeId, name: &str, at: Span) -> Diagnostic {
        let described = self.types().describe(ty);
        match self.types().as_record(ty) {
            Some(record) if record.is_complete => {
                let hint = nearest(name, &mut record.field_by_name.keys().copied())
                    .map(|near| format!("did you mean '{near}'?"));
                Diagnostic { hint, ..Diagnostic::error(at, format!("no member named '{name}' in {described}")) }
            }
            Some(record) => Diagnostic::error(at, format!("{described} has no definition here"))
                .with_note(record.span, "it is declared here"),
            None => {
                let hint = self.types().pointee(ty).map(|_| "it is a pointer: use '->', or index it first".to_owned());
                Diagnostic {
                    hint,
                    ..Diagnostic::error(
                        at,
                        format!("{described} is not a struct, union or vector, and has no member '{name}'"),
                    )
                }
            }
        }
    }

    pub(super) fn with_space_hint(&self, error: Diagnostic, from: Qualified, to: Qualified) -> Diagnostic {
        if from.space() == to.space() || to.space() != self.dialect.default_pointee_space() {
            return error;
        }
        let (default, wanted) = (space_name(to.space()), self.types().spell(to.in_space(from.space())));
        let hint = format!("a pointer with no address space is '{default}'; write '{wanted} *'");
        if from.space() == AddressSpace::Generic { error } else { error.with_hint(hint) }
    }

    pub(super) fn conversion_hint(&self, from: TypeId, to: TypeId) -> Option<String> {
        let types = self.types();
        Some(match (types.kind(from), types.kind(to)) {
            (TypeKind::Vector(_, own), TypeKind::Vector(element, lanes)) if own == lanes => {
                format!("vectors convert only by a call: convert_{}{lanes}(...)", element.name())
            }
            (TypeKind::Vector(..), TypeKind::Vector(..) | TypeKind::Basic(_)) if types.numeric(to).is_some() => {
                "pick components, as in 'v.x' or 'v.xyz', or join some, as in '(float4)(v, 0.0f)'".to_owned()
            }
            (TypeKind::Pointer(pointee), _) if types.numeric(pointee.ty).and(types.numeric(to)).is_some() => {
                "read through the pointer with '[index]' or '*'".to_owned()
            }
            (_, TypeKind::Pointer(pointee)) if types.same(pointee.ty, from) => "take its address with '&'".to_owned(),
            _ => return None,
        })
    }

    pub(super) fn operands_hint(&self, operator: Punct, left: ExprId, right: ExprId) -> Option<String> {
        let (types, left, right) = (self.types(), self.type_of(left), self.type_of(right));
        match (types.numeric(left), types.numeric(right)) {
            (Some((a, _)), Some((b, _))) if operator == Punct::Percent && (a.is_float() || b.is_float()) => {
                Some("use fmod(a, b)".to_owned())
            }
            (Some((a, _)), Some(_)) if operator == Punct::Caret && a.is_float() => {
                Some("'^' is exclusive or; for a power, use pow(a, b)".to_owned())
            }
            (Some(_), Some(_)) => {
                types.vector(left).and(types.vector(right)).and_then(|_| self.conversion_hint(right, left))
            }
            _ => self.conversion_hint(left, right).or_else(|| self.conversion_hint(right, left)),
        }
    }

    pub(super) fn image_access_hint(&self, function: &str, arguments: &[ExprId]) -> Option<String> {
        let TypeKind::Basic(Element::Image(_, access)) = self.types().kind(self.type_of(*arguments.first()?)) else {
            return None;
        };
        match access {
            Access::ReadOnly if function.starts_with("write_image") => {
                Some("declare the image 'write_only'".to_owned())
            }
            Access::WriteOnly if function.starts_with("read_image") => Some("declare the image 'read_only'".to_owned()),
            _ => None,
        }
    }
}
