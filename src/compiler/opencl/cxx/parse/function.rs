//! The bodies of functions, and lambdas.

use std::rc::Rc;

use super::names::{Context, VALUE, plain_path};
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

impl<'a> Parser<'a> {
    /// What follows a function's declarator.
    #[inline(never)]
    pub(super) fn function(
        &mut self,
        path: Path<'a>,
        mut templates: Vec<Vec<TemplateParameter<'a>>>,
        specifiers: Specifiers<'a>,
        signature: Rc<Signature<'a>>,
    ) -> Parsed<Box<Function<'a>>> {
        let classes = path.qualifiers.iter().filter(|segment| segment.arguments.is_some()).count();
        let template = if templates.len() > classes { templates.pop() } else { None };
        let body = if self.eat("=") {
            match self.advance().text {
                "default" => Body::Defaulted,
                "delete" => Body::Deleted,
                _ => Body::Absent,
            }
        } else if self.at("{") || self.at(":") {
            self.first_error = None;
            Body::Defined(self.definition(&signature)?)
        } else {
            Body::Absent
        };
        Ok(Function { path, class_template: templates.pop(), template, specifiers, signature, body }.into())
    }

    fn definition(&mut self, signature: &Signature<'a>) -> Parsed<Definition<'a>> {
        self.in_scope(|parser| {
            signature.parameters.iter().for_each(|parameter| parser.names.declare(parameter.name.text, VALUE, false));
            let start = parser.position;
            let initializer = |parser: &mut Self| {
                Ok((parser.path(Context::Declaration)?, Initializer::Direct(parser.constructor_arguments()?)))
            };
            let initializers = if parser.eat(":") { parser.separated("{", initializer)? } else { Vec::new() };
            let statements = parser.block()?;
            let (tokens, first_error) = (parser.tokens_from(start), parser.first_error.clone());
            Ok(Definition { initializers, statements, tokens, first_error })
        })
    }

    #[inline(never)]
    pub(super) fn lambda(&mut self) -> Parsed<ExprKind<'a>> {
        let (name, mut default_is_reference) = (self.name_here("()"), None);
        let capture = |parser: &mut Self| {
            let is_reference = parser.eat("&");
            if parser.eat("=") || is_reference && !parser.is_name(0) {
                default_is_reference = Some(is_reference);
                return Ok(None);
            }
            if parser.eat("this") {
                return Ok(None);
            }
            let name = parser.name()?;
            parser.names.declare(name.text, VALUE, false);
            Ok(Some(Capture { name, is_reference, value: parser.eat("=").then(|| parser.assignment()).transpose()? }))
        };
        let captures = self.between("[", "]", |parser| parser.separated("]", capture))?.into_iter().flatten().collect();
        let mut specifiers = Specifiers::default();
        let mut result = self.after_parameters(&mut specifiers)?;
        let mut parameters = Vec::new();
        if self.at("(") {
            let (signature, has_result) = self.signature(&mut specifiers)?;
            (parameters, result) = (signature.parameters, has_result.then_some(signature.result));
        }
        let mut template = Vec::new();
        for parameter in parameters.iter_mut().filter(|parameter| parameter.ty.has_auto()) {
            let text =
                AUTO_NAMES.get(template.len()).ok_or_else(|| self.unsupported("a lambda with so many 'auto'"))?;
            if parameter.pack.is_some() {
                return Err(self.unsupported("a lambda with 'auto...'"));
            }
            let name = Name { text, ..parameter.name };
            parameter.ty = with_auto_named(&parameter.ty, name);
            template.push(TemplateParameter { name, ty: None, default: None, is_pack: false });
        }
        let result = result.unwrap_or_else(|| Type::new(TypeKind::Auto, name.span));
        let qualifiers = if specifiers.has(Flag::Mutable) { 0 } else { CONST };
        let signature = Rc::new(Signature { result, parameters, is_variadic: false, qualifiers });
        specifiers.set(Flag::Constexpr);
        let (body, template) =
            (Body::Defined(self.definition(&signature)?), Some(template).filter(|it| !it.is_empty()));
        let function = Function { path: plain_path(name), class_template: None, template, specifiers, signature, body };
        Ok(ExprKind::Lambda(Lambda { default_is_reference, captures, function }.into()))
    }
}

/// The template parameters that the `auto`s of a generic lambda stand for.
const AUTO_NAMES: [&str; 8] = ["auto:1", "auto:2", "auto:3", "auto:4", "auto:5", "auto:6", "auto:7", "auto:8"];

fn with_auto_named<'a>(ty: &Type<'a>, name: Name<'a>) -> Rc<Type<'a>> {
    let kind = match &ty.kind {
        TypeKind::Pointer(to) => TypeKind::Pointer(with_auto_named(to, name)),
        TypeKind::Reference { to, is_rvalue } => {
            TypeKind::Reference { to: with_auto_named(to, name), is_rvalue: *is_rvalue }
        }
        _ => TypeKind::Named(plain_path(name)),
    };
    Rc::new(Type { kind, ..*ty })
}
