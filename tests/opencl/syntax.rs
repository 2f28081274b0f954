//! The syntax tree: its shape for whole and broken sources, finding a node by position, and checking a tree twice.

use std::fmt::Write;

use clscope::compiler::opencl::syntax::{Node, SyntaxTree};
use clscope::compiler::options::BuildOptions;
use clscope::compiler::preprocess::preprocess;
use clscope::compiler::{Input, Target, opencl};
use clscope::device::Profile;
use expect_test::{Expect, expect};

use crate::support::files_in;

fn target() -> Target {
    Profile::model("amd-gfx906").unwrap().target()
}

fn with_tree<T>(source: &str, read: impl FnOnce(&SyntaxTree) -> T) -> T {
    let (options, target) = (BuildOptions::default(), target());
    read(&opencl::parse(&preprocess(&Input::new(source), &options, &target), &options, &target))
}

/// One line for each node. A node with no children shows its text, and an error shows its message.
fn outline(tree: &SyntaxTree, node: &Node, depth: usize, out: &mut String) {
    let (children, error) = (tree.children(node), tree.error_in(node));
    write!(out, "{:depth$}{:?}", "", node.kind).unwrap();
    if children.is_empty() && !tree.tokens(node).is_empty() {
        write!(out, " `{}`", tree.source.sources.text(tree.span(node))).unwrap();
    }
    out.push('\n');
    for child in &children[..children.len() - usize::from(error.is_some())] {
        outline(tree, child, depth + 2, out);
    }
    if let Some(error) = error {
        writeln!(out, "{:depth$}  Error: {}", "", error.diagnostic.message).unwrap();
    }
}

fn check_items(source: &str, expected: Expect) {
    let mut text = String::new();
    with_tree(source, |tree| tree.children(tree.root()).iter().for_each(|item| outline(tree, item, 0, &mut text)));
    expected.assert_eq(&text);
}

/// The outline of `statements`, within a function.
fn check_statements(statements: &str, expected: Expect) {
    let mut text = String::new();
    with_tree(&format!("void f(int a, int b) {{ {statements} }}"), |tree| {
        let body = &tree.children(&tree.children(tree.root())[0])[2];
        tree.children(body).iter().for_each(|statement| outline(tree, statement, 0, &mut text));
    });
    expected.assert_eq(&text);
}

#[test]
fn declarations_keep_their_specifiers_and_declarators() {
    check_items(
        "typedef struct { int x; } P; constant P *const rows[2] = {[1] = 0}; kernel void k(global P *p) {}",
        expect![[r#"
            Declaration
              Specifiers
                Specifier(Class(Typedef)) `typedef`
                Tagged(Struct)
                  Members
                    MemberDeclaration
                      Specifiers
                        Specifier(Basic(Int)) `int`
                      Declarator
                        Name `x`
              Declarator
                Name `P`
            Declaration
              Specifiers
                Specifier(Space(Constant)) `constant`
                TypedefName `P`
              InitDeclarator
                Declarator
                  Pointer
                    Specifier(Const) `const`
                  Name `rows`
                  Array
                    Number `2`
                InitializerList
                  Designated
                    ArrayDesignator
                      Number `1`
                    Number `0`
            FunctionDefinition
              Specifiers
                Specifier(Kernel) `kernel`
                Specifier(Basic(Void)) `void`
              Declarator
                Name `k`
                Parameters
                  Parameter
                    Specifiers
                      Specifier(Space(Global)) `global`
                      TypedefName `P`
                    Declarator
                      Pointer `*`
                      Name `p`
              Block `{}`
        "#]],
    );
}

#[test]
fn operators_are_as_written() {
    check_statements(
        "a += (b - 1) * 2 - a++, !b;",
        expect![[r#"
        ExpressionStatement
          Binary(Comma)
            Assignment(PlusEq)
              Name `a`
              Binary(Minus)
                Binary(Star)
                  Parenthesized
                    Binary(Minus)
                      Name `b`
                      Number `1`
                  Number `2`
                Postfix(PlusPlus)
                  Name `a`
            Prefix(Bang)
              Name `b`
    "#]],
    );
}

#[test]
fn chains_of_else_if_and_of_labels_are_flat() {
    check_statements(
        "if (a) ; else if (b) break; else x: case 1: for (;;) {}",
        expect![[r#"
        If
          IfBranch
            Header
              Name `a`
            NullStatement `;`
          IfBranch
            Header
              Name `b`
            Break `break;`
          Labeled
            Label `x`
            Case
              Number `1`
            For
              Header
                Omitted
                Omitted
                Omitted
              Block `{}`
    "#]],
    );
}

#[test]
fn a_name_is_a_type_only_within_the_scope_of_its_typedef() {
    check_statements(
        "{ typedef int a; a * b; } a * b;",
        expect![[r#"
        Block
          Declaration
            Specifiers
              Specifier(Class(Typedef)) `typedef`
              Specifier(Basic(Int)) `int`
            Declarator
              Name `a`
          Declaration
            Specifiers
              TypedefName `a`
            Declarator
              Pointer `*`
              Name `b`
        ExpressionStatement
          Binary(Star)
            Name `a`
            Name `b`
    "#]],
    );
}

#[test]
fn a_broken_statement_keeps_what_was_read() {
    check_statements(
        "a = min(b, * ) + 1; if (a b) return; b++\n a--;",
        expect![[r#"
        ExpressionStatement
          Assignment(Eq)
            Name `a`
            Call
              Name `min`
              Arguments
                Name `b`
                Prefix(Star)
                  Error: expected an expression before ')'
        Skipped `) + 1;`
        If
          IfBranch
            Header
              Name `a`
              Error: expected ')' before 'b'
            Return
              Omitted
        ExpressionStatement
          Postfix(PlusPlus)
            Name `b`
          Error: expected ';' after expression
        ExpressionStatement
          Postfix(MinusMinus)
            Name `a`
    "#]],
    );
}

#[test]
fn a_file_may_end_anywhere() {
    check_items(
        "} void f() { a.",
        expect![[r#"
        Invalid
          Error: extraneous closing brace
        FunctionDefinition
          Specifiers
            Specifier(Basic(Void)) `void`
          Declarator
            Name `f`
            Parameters `()`
          Block
            ExpressionStatement
              Member(Dot)
                Name `a`
                Error: expected a member's name at the end of the file
            Error: expected '}' at the end of the file
    "#]],
    );
}

/// The two innermost nodes at the `$` in `source`.
fn nodes_at_marker(source: &str) -> String {
    let offset = source.find('$').unwrap() as u32;
    with_tree(&source.replace('$', ""), |tree| {
        let sources = &tree.source.sources;
        let nodes = tree.nodes_at(sources.files()[0].base + offset);
        let describe = |node: &&Node| format!("{:?} `{}`", node.kind, sources.text(tree.span(node)));
        nodes.iter().rev().take(2).map(describe).collect::<Vec<_>>().join(" in ")
    })
}

#[test]
fn a_position_leads_to_the_nodes_around_it() {
    for (source, expected) in [
        ("int x = 1 + wi$dth * 2;", "Name `width` in Binary(Star) `width * 2`"),
        ("int x = 1 + a $* 2;", "Binary(Star) `a * 2` in Binary(Plus) `1 + a * 2`"),
        ("void f(const $float4 v);", "TypedefName `float4` in Specifiers `const float4`"),
        ("void f() { g(p->$x, }", "Name `x` in Member(Arrow) `p->x`"),
        ("#define TWICE(x) (2 * x)\nint y = TWICE(a[$i]);", "Name `i` in Subscript `a[i]`"),
        ("int x; /* $ */ int y;", ""),
    ] {
        assert_eq!(nodes_at_marker(source), expected);
    }
}

#[test]
fn every_token_of_a_truncated_program_can_be_found() {
    for (_, text) in files_in("programs") {
        for source in text.split("\n\n").filter(|source| !source.contains('#')) {
            with_tree(&source[..source.floor_char_boundary(source.len() * 2 / 3)], |tree| {
                for token in tree.tokens(tree.root()) {
                    let nodes = tree.nodes_at(token.span.start);
                    let holds = |node: &&Node| tree.tokens(node).iter().any(|own| own.span.start == token.span.start);
                    assert!(nodes.len() > 1 && nodes.iter().all(holds), "{token:?} in\n{source}");
                }
            });
        }
    }
}

#[test]
fn one_tree_can_be_checked_again_with_other_types() {
    let source = "size_t f(size_t n) { _Static_assert(sizeof(n) == 8, \"narrow\"); return n + missing + ; }";
    with_tree(source, |tree| {
        let messages = |pointer_bytes| {
            let (target, mut diagnostics) = (Target { pointer_bytes, ..target() }, Vec::new());
            opencl::check(tree, &BuildOptions::default(), &target, &mut diagnostics);
            diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect::<Vec<_>>()
        };
        let always = ["use of undeclared identifier 'missing'", "expected an expression before ';'"];
        assert_eq!(messages(8), always);
        assert_eq!(messages(4), ["static assertion failed: narrow", always[0], always[1]]);
        assert_eq!(messages(8), always);
    });
}
