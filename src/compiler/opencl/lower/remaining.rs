//! A unit's expressions, which are freed as they are lowered so that the IR can take their memory.
//!
//! The checker of C adds expressions in the order of the source, and no two statements share one. So a function, or a
//! run of statements, has a range of them to itself. That does not hold for C++, whose expressions are kept.

use std::ops::{Index, Range};

use crate::opencl::tree::{Expr, ExprId, Program};
use crate::pages::{Pages, pages_of};

pub(super) struct Remaining {
    pub expressions: Pages<Expr>,
    /// By page, how many of the functions that have expressions in it are not yet lowered.
    readers: Vec<u32>,
}

impl Remaining {
    pub fn take_from(program: &mut Program) -> Self {
        let expressions = std::mem::take(&mut program.expressions);
        let mut readers = vec![0; pages_of(&(0..expressions.len())).end];
        for function in &program.functions {
            let Some(own) = function.body.as_ref().and_then(|body| body.expressions.as_ref()) else { continue };
            for page in pages_of(own) {
                readers[page] += 1;
            }
        }
        Self { expressions, readers }
    }

    /// For a function that will not be lowered again.
    pub fn finish_function(&mut self, own: &Range<usize>) {
        for page in pages_of(own) {
            self.readers[page] -= 1;
            if self.readers[page] == 0 {
                self.expressions.free_page(page);
            }
        }
    }
}

impl Index<ExprId> for Remaining {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.expressions[id.0 as usize]
    }
}
