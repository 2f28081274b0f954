//! Expands a row of the table into the signatures that one device and language version have.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::names::{row, rows};
use super::table::{Form, GENERIC_SPACE, Needs};
use super::{Access, BuiltinType, Element, ImageKind, Pointee, Signature};
use crate::Target;
use crate::ir::AddressSpace;

/// The overloads of `name`: none if it is no built-in here. `version` is `__OPENCL_C_VERSION__`, such as 120.
pub fn overloads(name: &str, target: &Target, version: u32) -> Vec<Signature> {
    let dialect = Dialect { target, version };
    let mut signatures = Vec::new();
    for &Form(family, widths, prototype) in rows(name).filter(|row| dialect.meets(row.needs)).flat_map(|row| row.forms)
    {
        let (result, parameters) = split_prototype(prototype);
        let patterns: Vec<Pattern> =
            [result].into_iter().chain(parameters).map(|ty| dialect.pattern(ty, name)).collect();
        // A pointer to `half` needs no extension, but a value does.
        let is_unavailable =
            |ty: &Pattern| ty.pointer.is_none() && matches!(ty.base, Base::Fixed(element) if !dialect.has(element));
        if patterns.iter().any(is_unavailable) {
            continue;
        }
        let named_width = [width_in(name)];
        for element in elements().filter(|&element| family(element) && dialect.has(element)) {
            for &lanes in if widths.is_empty() { &named_width } else { widths } {
                instantiate(name, &patterns, element, lanes, &mut signatures);
            }
        }
    }
    signatures
}

/// What [`overloads`] has given for one target. Expanding the rows again for each compilation would be a twentieth of
/// its time.
pub(crate) struct KnownOverloads {
    target: Target,
    /// Each with its version. No list is empty.
    lists: RefCell<Vec<(u32, Vec<Arc<Signature>>)>>,
}

impl KnownOverloads {
    /// Those of the last compilation, if it was for the same target.
    pub fn on(target: &Target) -> Rc<Self> {
        thread_local! {
            static LAST: Cell<Option<Rc<KnownOverloads>>> = const { Cell::new(None) };
        }
        let last = LAST.take().filter(|last| last.target == *target);
        let known = last.unwrap_or_else(|| Rc::new(Self { target: target.clone(), lists: RefCell::default() }));
        LAST.set(Some(known.clone()));
        known
    }

    pub fn of(&self, name: &str, version: u32) -> Vec<Arc<Signature>> {
        let mut lists = self.lists.borrow_mut();
        if let Some((_, list)) = lists.iter().find(|(own, list)| *own == version && list[0].name == name) {
            return list.clone();
        }
        let list = Vec::from_iter(overloads(name, &self.target, version).into_iter().map(Arc::new));
        if !list.is_empty() {
            lists.push((version, list.clone()));
        }
        list
    }
}

/// What a device or a build must have for [`overloads`] to give any, to finish "`name` needs …".
pub fn requirement(name: &str) -> Option<String> {
    Some(match row(name)?.needs {
        Needs::Nothing if name.contains("half") => "cl_khr_fp16".to_owned(),
        Needs::Nothing if name.contains("double") => "cl_khr_fp64".to_owned(),
        Needs::Nothing => return None,
        Needs::Images if name.ends_with("imageh") => "image support and cl_khr_fp16".to_owned(),
        Needs::Images => "image support".to_owned(),
        Needs::Version2 => "-cl-std=CL2.0 or -cl-std=CL3.0".to_owned(),
        Needs::Feature(feature) => format!("-cl-std=CL3.0 and {feature}"),
        Needs::SubGroups => "cl_khr_subgroups".to_owned(),
        Needs::Extension(extension) => extension.to_owned(),
    })
}

/// The generic prototypes of `name` as the specification writes them, such as `gentype fmin(gentype, sgentype)`.
pub fn prototypes(name: &str) -> Vec<String> {
    let mut prototypes = Vec::new();
    for form @ &Form(_, _, prototype) in rows(name).flat_map(|row| row.forms) {
        let spell_type =
            |ty: &str| ty.split(' ').filter_map(|word| spell(word, form, name)).collect::<Vec<_>>().join(" ");
        let (result, parameters) = split_prototype(prototype);
        let parameters: Vec<String> = parameters.map(spell_type).collect();
        prototypes.push(format!("{} {name}({})", spell_type(result), parameters.join(", ")));
    }
    prototypes.dedup();
    prototypes
}

/// One word of a prototype of the function `name`, in the specification's notation. `None` if that leaves it out.
fn spell(word: &str, &Form(family, widths, _): &Form, name: &str) -> Option<String> {
    let (base, suffix) = split_suffix(word.trim_end_matches('*'));
    let width = match suffix {
        "N" if widths.is_empty() => Some(width_in(name)).filter(|&lanes| lanes > 1).map(|lanes| lanes.to_string()),
        // `gentype` stands for every width already.
        "N" if base.len() == 1 => None,
        "N" | "C" => Some("n".to_owned()),
        "P" => Some("4".to_owned()),
        _ => Some(suffix.to_owned()),
    };
    let base = match base {
        "T" if elements().any(|element| family(element) && matches!(element, Element::Image(..))) => "image_t",
        "T" if suffix.is_empty() && widths.len() > 1 => "sgentype",
        "T" => "gentype",
        "I" | "R" => "igentype",
        "U" => "ugentype",
        "W" => "wider_gentype",
        "D" => element_in(name).name(),
        "shared" => "global|local",
        "writable" | "readable" => return None,
        other => other,
    };
    Some([base, &width.unwrap_or_default(), if word.ends_with('*') { "*" } else { "" }].concat())
}

struct Dialect<'a> {
    target: &'a Target,
    version: u32,
}

/// One type of a prototype.
struct Pattern {
    base: Base,
    /// `N`, `C`, `P`, a number of lanes, or nothing.
    suffix: &'static str,
    /// For a pointer: its qualifiers, and each address space that it has an overload for.
    pointer: Option<(Pointee, Vec<AddressSpace>)>,
}

/// The element of a prototype's type. All but `Fixed` are the letters `T`, `I`, `U`, `W` and `R` of the table.
#[derive(Clone, Copy)]
enum Base {
    Fixed(Element),
    Generic,
    Signed,
    Unsigned,
    Wider,
    Relation,
}

impl Dialect<'_> {
    fn meets(&self, needs: Needs) -> bool {
        let has = |name| self.target.has_extension(name);
        match needs {
            Needs::Nothing => true,
            Needs::Images => self.target.images,
            Needs::Version2 => self.version >= 200,
            Needs::Feature(name) => {
                self.version == 200 || self.version > 200 && self.target.features.iter().any(|feature| feature == name)
            }
            Needs::SubGroups => {
                has("cl_khr_subgroups")
                    || has("cl_intel_subgroups")
                    || self.version > 200 && self.meets(Needs::Feature("__opencl_c_subgroups"))
            }
            Needs::Extension(name) => has(name),
        }
    }

    fn has(&self, element: Element) -> bool {
        match element {
            Element::Half => self.target.has_extension("cl_khr_fp16"),
            Element::Double => self.target.has_extension("cl_khr_fp64"),
            Element::Image(_, Access::ReadWrite) => self.version >= 200,
            _ => true,
        }
    }

    fn pattern(&self, text: &'static str, name: &str) -> Pattern {
        let (qualifiers, last) = text.rsplit_once(' ').unwrap_or(("", text));
        let (base, suffix) = split_suffix(last.trim_end_matches('*'));
        let base = match base {
            "T" => Base::Generic,
            "I" => Base::Signed,
            "U" => Base::Unsigned,
            "W" => Base::Wider,
            "R" => Base::Relation,
            "D" => Base::Fixed(element_in(name)),
            "size_t" if self.target.pointer_bytes == 8 => Base::Fixed(Element::ULong),
            "size_t" | "memory_order" | "memory_scope" => Base::Fixed(Element::UInt),
            other => Base::Fixed(Element::named(other).expect("the table names only known types")),
        };
        Pattern { base, suffix, pointer: last.ends_with('*').then(|| self.pointer(qualifiers)) }
    }

    fn pointer(&self, qualifiers: &str) -> (Pointee, Vec<AddressSpace>) {
        use AddressSpace::*;
        let has = |word: &str| qualifiers.contains(word);
        let choices: [(&str, &[AddressSpace]); 7] = [
            ("global", &[Global]),
            ("local", &[Local]),
            ("private", &[Private]),
            ("generic", &[Generic]),
            ("shared", &[Global, Local, Generic]),
            ("writable", &[Global, Local, Private, Generic]),
            ("readable", &[Global, Local, Private, Constant, Generic]),
        ];
        let spaces = choices.iter().filter(|(word, _)| has(word)).flat_map(|(_, spaces)| spaces.iter().copied());
        let spaces = spaces.filter(|&space| space != Generic || self.meets(GENERIC_SPACE)).collect();
        (
            Pointee { space: Private, is_const: has("const"), is_volatile: has("volatile"), is_atomic: has("atomic") },
            spaces,
        )
    }
}

impl Pattern {
    /// The type, less any pointer, when the form's `T` is `generic` and its `N` is `width`.
    fn value_type(&self, generic: Element, width: u8) -> BuiltinType {
        let bits = generic.ir_type().map_or(0, |ty| ty.bits());
        let element = match self.base {
            Base::Fixed(element) => element,
            Base::Generic => generic,
            Base::Relation if width == 1 => Element::Int,
            Base::Signed | Base::Relation => Element::integer(bits, true),
            Base::Unsigned => Element::integer(bits, false),
            Base::Wider => Element::integer(2 * bits, generic.is_signed_integer()),
        };
        let lanes = match (self.suffix, generic) {
            ("N", _) => width,
            ("C", Element::Image(kind, _)) => (kind.dimensions() + u8::from(kind.is_array())).next_power_of_two(),
            ("P", Element::Image(kind, _)) if !kind.is_depth() => 4,
            (digits, _) => digits.parse().unwrap_or(1),
        };
        BuiltinType { element, lanes, pointer: None }
    }
}

/// Adds a signature for each combination of address spaces. The first pattern is the result's.
fn instantiate(name: &str, patterns: &[Pattern], generic: Element, width: u8, signatures: &mut Vec<Signature>) {
    let combinations: usize = patterns.iter().flat_map(|ty| &ty.pointer).map(|(_, spaces)| spaces.len()).product();
    for mut combination in 0..combinations {
        // `combination` is a number with one digit for each pointer, which chooses that pointer's address space.
        let mut choose = |pattern: &Pattern| {
            let pointer = pattern.pointer.as_ref().map(|(qualifiers, spaces)| {
                let space = spaces[combination % spaces.len()];
                combination /= spaces.len();
                Pointee { space, ..*qualifiers }
            });
            BuiltinType { pointer, ..pattern.value_type(generic, width) }
        };
        let result = choose(&patterns[0]);
        signatures.push(Signature {
            name: name.to_owned(),
            parameters: patterns[1..].iter().map(choose).collect(),
            result,
        });
    }
}

/// Everything that a family can hold.
fn elements() -> impl Iterator<Item = Element> {
    let accesses = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];
    let images = ImageKind::ALL.into_iter().flat_map(move |kind| accesses.map(|access| Element::Image(kind, access)));
    Element::NUMBERS.into_iter().chain(images)
}

fn split_prototype(prototype: &'static str) -> (&'static str, impl Iterator<Item = &'static str>) {
    let (result, parameters) = prototype.trim_end_matches(')').split_once('(').unwrap_or((prototype, ""));
    (result, parameters.split(", ").filter(|parameter| !parameter.is_empty()))
}

/// Splits `floatN` into `float` and `N`, or `T4` into `T` and `4`.
fn split_suffix(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches(|letter: char| letter.is_ascii_digit() || "NCP".contains(letter)).len())
}

/// The 4 of `vload4` or `convert_int4_sat`; 1 if there is no number.
fn width_in(name: &str) -> u8 {
    name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(1)
}

/// The element that `convert_uchar4` or `read_imageui` names.
fn element_in(name: &str) -> Element {
    match split_suffix(name.split('_').nth(1).unwrap_or_default()).0 {
        "imagei" => Element::Int,
        "imageui" => Element::UInt,
        "imageh" => Element::Half,
        other => Element::named(other).unwrap_or(Element::Float),
    }
}
