//! Where the session stands, its variables, and its group's lanes.

use clscope::backend::Dispatch;
use clscope::backend::simulator::stepper::Lane;
use clscope::cl::Result;
use clscope::compiler::Language;
use clscope::compiler::ir::debug::{Meaning, Name, Role};
use clscope::compiler::source::Span;

use super::{Session, id_from};
use crate::expression::{Context, Evaluated, Expression, Storage, Value};
use crate::lanes::OpenBranch;
use crate::*;

const DEFAULT_CHILDREN: u64 = 100;
const SCOPES: [&str; 5] = ["Locals", "Parameters", "Shared", "Globals", "Constants"];

impl Session {
    pub fn state(&self) -> State {
        let (observation, lane) = (&self.observation, self.lane());
        let dispatch = &self.runner.dispatches[observation.dispatch];
        let range = dispatch.range;
        let axes = |value: &dyn Fn(usize) -> u64| (0..observation.dimensions).map(value).collect();
        let (own, size) =
            (|axis: usize| self.item[axis] - range.offset[axis], |axis: usize| u64::from(range.local[axis]));
        let frame = |id: u32| Frame {
            function: self.source.info.functions[self.source.statement(id).function as usize].clone(),
            position: self.source.places[id as usize].clone(),
        };
        let has_ended = self.stop.reason == Reason::Ended;
        let stack: Vec<_> = observation.lanes.of(lane).stack().map(frame).collect();
        State {
            reason: self.stop.reason,
            position: stack.first().filter(|_| !has_ended).map(|frame| frame.position.clone()),
            focus: self.stop.focus.clone(),
            message: self.stop.message.clone(),
            breakpoint: self.stop.breakpoint,
            work_item: observation.short_id(lane),
            local_id: axes(&|axis| own(axis) % size(axis)),
            group_id: axes(&|axis| own(axis) / size(axis)),
            local_size: axes(&size),
            group_count: axes(&|axis| range.groups()[axis]),
            lane,
            sub_group_size: observation.stepper.group().sub_group_size,
            is_active: !has_ended && observation.is_active(lane),
            kernel: dispatch.declaration().name.clone(),
            language: self.source.language,
            dispatch: observation.dispatch,
            dispatch_count: self.runner.dispatches.len(),
            stack,
            can_go_back: self.earlier_stop().is_some() || self.earlier_dispatch().is_some(),
            moment: Moment {
                dispatch: observation.dispatch,
                work_item: observation.short_id(lane),
                time: observation.time(),
            },
        }
    }

    pub fn dispatches(&self) -> Vec<DispatchRun> {
        let is_repeat = |a: &Dispatch, b: &Dispatch| {
            (&a.declaration().name, a.range, &a.arguments) == (&b.declaration().name, b.range, &b.arguments)
        };
        let mut next = 0;
        let describe = |run: &[Dispatch]| {
            let (range, kernel, first) = (run[0].range, run[0].declaration().name.clone(), next);
            let [global, local, offset] = [range.global, range.local.map(u64::from), range.offset]
                .map(|it| it[..range.dimensions as usize].into());
            next += run.len();
            DispatchRun { kernel, global, local, offset, repeat: run.len(), first }
        };
        self.runner.dispatches.chunk_by(is_repeat).map(describe).collect()
    }

    pub fn breakable_lines(&self) -> Vec<FileLines> {
        self.source.breakable_lines()
    }

    /// What the log points have printed for the group until now.
    pub fn logs(&self) -> Vec<&LogLine> {
        self.earlier_log.iter().chain(&self.observation.log).collect()
    }

    /// What the group's own `printf` has printed in this dispatch.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.observation.stepper.printed()[self.observation.printed_from..]).into_owned()
    }

    /// The chosen work-item's, in its outermost call.
    pub(super) fn kernel_context(&self) -> Context<'_> {
        self.observation.context(self.lane(), self.observation.lanes.of(self.lane()).stack().last())
    }

    /// The statement that a call of the chosen work-item has reached. There is none before the first.
    fn statement_in_frame(&self, frame: Option<usize>) -> Result<Option<u32>> {
        let stack: Vec<_> = self.observation.lanes.of(self.lane()).stack().collect();
        match frame {
            Some(frame @ 1..) if frame >= stack.len() => {
                Err(invalid(format!("there is no frame {frame}: the stack has {}", stack.len())))
            }
            _ => Ok(stack.get(frame.unwrap_or(0)).copied()),
        }
    }

    /// The statement that a lane has reached in its own call of the function that `statement` is in.
    fn counterpart(&self, lane: Lane, statement: Option<u32>) -> Option<u32> {
        let function = self.source.statement(statement?).function;
        self.observation.lanes.of(lane).stack().find(|&id| self.source.statement(id).function == function)
    }

    /// Another work-item that is not in the frame's function is seen in its own innermost call.
    fn context(&self, Where { work_item, frame }: &Where) -> Result<Context<'_>> {
        let (lane, statement) = (self.lane(), self.statement_in_frame(*frame)?);
        let Some(given) = work_item else { return Ok(self.observation.context(lane, statement)) };
        let lane = self.lane_of(id_from(given)?).ok_or_else(|| {
            let mut message = format!("work-item {given:?} is not of this work-group: `select` it first");
            self.source.language.reword(&mut message);
            invalid(message)
        })?;
        let own = self.counterpart(lane, statement).or_else(|| self.observation.lanes.of(lane).stack().next());
        Ok(self.observation.context(lane, own))
    }

    fn variables_in<'a>(context: &Context<'a>) -> impl Iterator<Item = (&'a Name, Role, Evaluated<Value<'a>>)> {
        context.source.visible(context.scope).into_iter().filter_map(|name| match &name.meaning {
            Meaning::Variable(variable) => Some((name, variable.role, context.named(name)?)),
            _ => None,
        })
    }

    /// All that is in scope, by name.
    pub fn variables(&self, at: &Where) -> Result<Plain> {
        let context = self.context(at)?;
        let plain = |value: Evaluated<Value>| value.and_then(|it| context.plain(&it)).unwrap_or(Plain::Unset);
        Ok(Plain::Record(
            Self::variables_in(&context).map(|(name, _, value)| (name.text.clone(), plain(value))).collect(),
        ))
    }

    pub fn scopes(&self, at: &Where) -> Result<Vec<Scope>> {
        let (context, mut scopes) = (self.context(at)?, SCOPES.map(|name| Scope { name, variables: Vec::new() }));
        for (name, role, value) in Self::variables_in(&context) {
            let row = context.row(name.text.clone(), name.text.clone(), name.ty, &value);
            let scope = match (role, row.space, value) {
                (Role::Parameter, ..) => "Parameters",
                (Role::Local | Role::Module, Some(Space::Local), _) => "Shared",
                (Role::Local | Role::Member, ..) => "Locals",
                (_, _, Ok(Value { storage: Storage::Constant(_), .. })) => "Constants",
                _ => "Globals",
            };
            scopes.iter_mut().filter(|it| it.name == scope).for_each(|it| it.variables.push(row.clone()));
        }
        Ok(scopes.into_iter().filter(|scope| !scope.variables.is_empty()).collect())
    }

    /// Also gives a text of the expression that a `.` or a `[` may follow.
    fn value<'a>(&self, context: &Context<'a>, text: &str) -> Result<(Value<'a>, String)> {
        let expression = Expression::parse(text, &self.source).map_err(invalid)?;
        let path = if expression.is_postfix() { text.trim().to_owned() } else { format!("({})", text.trim()) };
        Ok((context.evaluate(&expression).map_err(invalid)?, path))
    }

    pub fn children(&self, path: &str, at: &Where, slice: Slice) -> Result<Vec<Variable>> {
        let context = self.context(at)?;
        self.value(&context, path).map(|(value, path)| context.children(&value, &path, slice.range(DEFAULT_CHILDREN)))
    }

    pub fn evaluate(&self, expression: &str, at: &Where) -> Result<(Variable, Plain)> {
        let context = self.context(at)?;
        let (value, _) = self.value(&context, expression)?;
        let (plain, text) = (context.plain(&value).map_err(invalid)?, expression.trim());
        Ok((context.row(text.to_owned(), text.to_owned(), value.ty, &Ok(value)), plain))
    }

    /// It fails only if no lane has a value.
    pub fn across(&self, text: &str, frame: Option<usize>) -> Result<GroupValues> {
        let (expression, statement) =
            (Expression::parse(text, &self.source).map_err(invalid)?, self.statement_in_frame(frame)?);
        let show = |lane: Lane| {
            let own = self.counterpart(lane, statement).ok_or("this work-item is in no such call")?;
            let context = self.observation.context(lane, Some(own));
            let value = context.evaluate(&expression)?;
            if self.source.types.numeric(value.ty).is_some() {
                context.read(&value)?;
            }
            Ok((value.ty, context.text(&value), context.number(&value)))
        };
        let shown: Vec<Evaluated<_>> = (0..self.observation.lanes.states.len() as Lane).map(show).collect();
        let own = &shown[usize::from(self.lane())];
        let (ty, ..) = own.as_ref().or_else(|error| shown.iter().flatten().next().ok_or_else(|| invalid(error)))?;
        let type_name = self.source.types.name(*ty);
        let (texts, numbers) =
            shown.into_iter().map(|it| it.map_or((None, None), |(_, text, number)| (Some(text), number))).unzip();
        Ok(GroupValues { type_name, texts, numbers })
    }

    /// The first line of a branch's source. `None` within a built-in function.
    fn head_of(&self, branch: &OpenBranch) -> Option<Span> {
        let (sources, own) = (self.source.sources(), self.observation.stepper.code().span(branch.step));
        // In WGSL all the conditions of an `if` and its `else if`s have the whole statement's span.
        let is_chain = self.source.language == Language::Wgsl && sources.text(own).starts_with("if");
        let span =
            sources.origin(branch.statement.filter(|_| is_chain).map_or(own, |id| self.source.statement(id).span));
        let head = sources.text(span).lines().next()?.trim_end_matches([' ', '{']);
        Some(Span { end: span.start + head.len() as u32, ..span })
    }

    pub fn lanes(&self) -> GroupLanes {
        let (observation, mut branches) = (&self.observation, Vec::<BranchReport>::new());
        let mut is_parked = vec![false; observation.lanes.states.len()];
        observation.stepper.parked().for_each(|lane| is_parked[usize::from(lane)] = true);
        let mut report = |lane: Lane| {
            let state = observation.lanes.of(lane);
            let status = match () {
                _ if state.has_returned => LaneStatus::Returned,
                _ if observation.stepper.active().binary_search(&lane).is_ok() => LaneStatus::Active,
                _ if is_parked[usize::from(lane)] => LaneStatus::Parted,
                _ => LaneStatus::Waiting,
            };
            let head = state.branches.iter().rev().find_map(|branch| self.head_of(branch));
            let branch = head.filter(|_| status != LaneStatus::Active).map(|span| {
                let position = self.source.place(span);
                let index = branches.iter().position(|known| known.position == position).unwrap_or(branches.len());
                if index == branches.len() {
                    branches.push(BranchReport {
                        position,
                        text: self.source.sources().text(span).to_owned(),
                        lanes: 0,
                    });
                }
                branches[index].lanes += 1;
                index
            });
            let position = state.stack().next().map(|id| self.source.places[id as usize].clone());
            LaneReport { work_item: observation.short_id(lane), status, position, branch }
        };
        GroupLanes { lanes: (0..is_parked.len() as Lane).map(&mut report).collect(), branches }
    }
}
