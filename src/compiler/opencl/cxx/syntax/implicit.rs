//! The members that a class has without declaring them. One declaration of each serves every class.

use super::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Special {
    DefaultConstructor,
    CopyConstructor,
    MoveConstructor,
    CopyAssignment,
    MoveAssignment,
    Destructor,
}

/// In the order of [`Special`].
pub type ImplicitMembers<'a> = [Function<'a>; 6];

pub fn implicit_members<'a>() -> ImplicitMembers<'a> {
    let reference = |qualifiers, is_rvalue| {
        let to = Rc::new(Type { kind: TypeKind::Own, qualifiers, is_restrict: false, span: Span::NONE });
        Type::new(TypeKind::Reference { to, is_rvalue }, Span::NONE)
    };
    let member = |text, is_moved: Option<bool>| {
        let name = Name { text: "other", ..Name::default() };
        let parameter = is_moved.map(|is_moved| reference(if is_moved { 0 } else { CONST }, is_moved));
        let signature = Signature {
            result: if text == "=" { reference(0, false) } else { Type::new(TypeKind::Void, Span::NONE) },
            parameters: Vec::from_iter(parameter.map(|ty| Parameter { name, ty, default: None, pack: None })),
            is_variadic: false,
            qualifiers: 0,
            needs_rvalue: None,
        };
        let mut specifiers = Specifiers::default();
        specifiers.set(Flag::Constexpr);
        Function::new(Path::plain(Name { text, ..name }), specifiers, signature.into(), Body::Defaulted)
    };
    [
        member(CONSTRUCTOR, None),
        member(CONSTRUCTOR, Some(false)),
        member(CONSTRUCTOR, Some(true)),
        member("=", Some(false)),
        member("=", Some(true)),
        member(DESTRUCTOR, None),
    ]
}

impl<'a> Function<'a> {
    pub fn new(path: Path<'a>, specifiers: Specifiers<'a>, signature: Rc<Signature<'a>>, body: Body<'a>) -> Self {
        Self { path, class_template: None, template: None, specifiers, signature, body, suffix: "" }
    }

    /// Which it is, given that it is a special member.
    pub fn as_special(&self) -> Special {
        let is_moved = |parameter: &Parameter| matches!(parameter.ty.kind, TypeKind::Reference { is_rvalue: true, .. });
        match (self.path.last.name.text, self.signature.parameters.first().map(is_moved)) {
            (DESTRUCTOR, _) => Special::Destructor,
            (CONSTRUCTOR, None) => Special::DefaultConstructor,
            (CONSTRUCTOR, Some(false)) => Special::CopyConstructor,
            (CONSTRUCTOR, Some(true)) => Special::MoveConstructor,
            (_, Some(true)) => Special::MoveAssignment,
            _ => Special::CopyAssignment,
        }
    }
}
