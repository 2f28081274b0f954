//! Lays out one function's steps and jumps, and saves the moves and jumps that a loop would spend most of its time on.

use super::{Action, Code, Register, Source, Step};

/// A place to jump to. Until [`Assembler::finish`], a jump's `y` is the number of its mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(pub u32);

/// How far back to look for the step that computed a value.
const MAX_LOOK_BACK: usize = 16;

pub struct Assembler<'a> {
    pub code: &'a mut Code,
    /// What the next steps come from.
    pub source: Source,
    first_step: usize,
    first_switch: usize,
    /// By mark, its step.
    places: Vec<Option<u32>>,
    /// No mark is placed after this step, so the steps from here on run in order, unless one of them jumps.
    straight_from: usize,
}

/// The jump that is taken when this one is not.
pub fn negated(jump: Step) -> Option<Step> {
    let action = match jump.action {
        Action::JumpIfEqual => Action::JumpIfNotEqual,
        Action::JumpIfNotEqual => Action::JumpIfEqual,
        Action::JumpIfSignedLess => Action::JumpIfSignedLessOrEqual,
        Action::JumpIfSignedLessOrEqual => Action::JumpIfSignedLess,
        Action::JumpIfLess => Action::JumpIfLessOrEqual,
        Action::JumpIfLessOrEqual => Action::JumpIfLess,
        _ => return None,
    };
    Some(Step { action, b: jump.c, c: jump.b, ..jump })
}

impl<'a> Assembler<'a> {
    pub fn new(code: &'a mut Code, source: Source) -> Self {
        let (first_step, first_switch) = (code.steps.len(), code.switches.len());
        Self { code, source, first_step, first_switch, places: Vec::new(), straight_from: first_step }
    }

    pub fn push(&mut self, step: Step) {
        self.code.steps.push(step);
        self.code.sources.push(self.source);
    }

    pub fn push_with_list(&mut self, step: Step, list: &[Register]) {
        self.push(Step { b: list.len() as Register, y: self.code.lists.len() as u32, ..step });
        self.code.lists.extend(list);
    }

    pub fn new_mark(&mut self) -> Mark {
        self.places.push(None);
        Mark(self.places.len() as u32 - 1)
    }

    pub fn place(&mut self, mark: Mark) {
        self.straight_from = self.code.steps.len();
        self.places[mark.0 as usize] = Some(self.straight_from as u32);
    }

    /// A jump back to a loop that begins with a test repeats the test instead, which saves a step in each round.
    pub fn jump(&mut self, mut mark: Mark) {
        if let Some(start) = self.places[mark.0 as usize]
            && let Some(&test) = self.code.steps.get(start as usize)
            && let Some(opposite) = negated(test)
        {
            self.places.push(Some(start + 1));
            let after_test = self.places.len() as u32 - 1;
            let leads_into_loop = self.places[test.y as usize].is_some();
            self.push(if leads_into_loop { test } else { Step { y: after_test, ..opposite } });
            mark = Mark(if leads_into_loop { after_test } else { test.y });
        }
        self.push(Step { y: mark.0, ..Step::new(Action::Jump) });
    }

    /// Makes the step that has just computed `from` write `to` instead, if no step since depends on either.
    pub fn redirect_result(&mut self, from: Register, to: Register) -> bool {
        for step in self.code.steps[self.straight_from..].iter_mut().rev().take(MAX_LOOK_BACK) {
            if step.writes_a() && step.a == from {
                step.a = to;
                return true;
            }
            let may_use_it = [step.a, step.b, step.c].contains(&to) || step.x == u32::from(to);
            if may_use_it || step.jumps() || matches!(step.action, Action::Call | Action::Primitive) {
                break;
            }
        }
        false
    }

    /// Moves values as if all at once. Each pair has a target and a source, and `spare` is free.
    pub fn move_all(&mut self, mut moves: Vec<(Register, Register)>, spare: Register) {
        let copy = |a, b| Step { a, b, ..Step::new(Action::Move) };
        while let Some(&(first_target, _)) = moves.first() {
            match moves.iter().position(|&(target, _)| moves.iter().all(|&(_, source)| source != target)) {
                Some(free) => {
                    let (target, source) = moves.swap_remove(free);
                    self.push(copy(target, source));
                }
                None => {
                    self.push(copy(spare, first_target));
                    moves.iter_mut().filter(|(_, source)| *source == first_target).for_each(|pair| pair.1 = spare);
                }
            }
        }
    }

    /// Turns marks into steps, and gives the function's first step.
    pub fn finish(self) -> usize {
        let resolve = |mark: &mut u32| *mark = self.places[*mark as usize].expect("each mark that is used is placed");
        self.code.steps[self.first_step..].iter_mut().filter(|step| step.jumps()).for_each(|step| resolve(&mut step.y));
        self.code.switches[self.first_switch..].iter_mut().flatten().for_each(|(_, mark)| resolve(mark));
        self.first_step
    }
}
