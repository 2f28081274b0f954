//! `printf`, and the failed assertions that are printed as it prints.

use super::lanes::Lane;
use super::machine::Machine;
use super::program::Step;
use crate::{AccessKind, Failure, FailureKind};
use clscope_compiler::builtins::{MAX_PRINTF_TEXT_BYTES, format_printf_reading};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::Printf;

/// The steps that formatting costs for each work-item.
const PRINTF_COST: u64 = 100;

impl Machine {
    /// Once the output is past its limit nothing more is formatted, since the dispatch is about to fail.
    pub(super) fn printf(&mut self, printf: &Printf, step: &Step) {
        if printf.is_fatal {
            let text = self.format(printf, step, self.active[0]);
            let error = Diagnostic::error(self.span(), String::from_utf8_lossy(&text));
            self.fault = Some(Box::new(Failure::at(FailureKind::Resources, error)));
            return;
        }
        self.extra_cost += PRINTF_COST * self.active.len() as u64;
        for position in 0..self.active.len() {
            let lane = self.active[position];
            if self.printed.len() <= MAX_PRINTF_TEXT_BYTES {
                let text = self.format(printf, step, lane);
                self.printed.extend(text);
            }
            self.registers.set(step.results[0], lane, 0);
        }
    }

    fn format(&mut self, printf: &Printf, step: &Step, lane: Lane) -> Vec<u8> {
        let operands: Vec<u64> = step.operands.iter().map(|&it| self.registers.get(it, lane)).collect();
        format_printf_reading(printf, &operands, &mut |address, most| Some(self.read_text(address, most, lane)))
    }

    /// A string that has no end in its object is cut there, and reported.
    fn read_text(&mut self, address: u64, most: usize, lane: Lane) -> Vec<u8> {
        if address == 0 {
            return b"(null)".to_vec();
        }
        let mut text = Vec::new();
        for pointer in (self.memory.pointer_at(address)..).take(most) {
            match self.memory.target(pointer, 1, lane).map(|at| self.memory.stores[at.store][at.at]) {
                Some(0) => break,
                Some(byte) => text.push(byte),
                None => {
                    self.bounds_warnings.has_wild_access |= self.memory.is_wild(pointer);
                    self.report_access(lane, pointer, 1, 1, AccessKind::Read);
                    break;
                }
            }
        }
        text
    }
}
