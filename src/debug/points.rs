//! Breakpoints and log points, bound to statements.

use clscope::compiler::diagnostic::Place;
use rustc_hash::FxHashMap;

use crate::expression::{Context, Evaluated, Expression};
use crate::source::Source;
use crate::{Breakpoint, BreakpointStatus, Id};

/// The most lines that a session keeps of its log points.
const MAX_LOG_LINES: usize = 100_000;

/// The statements of one line.
#[derive(Default)]
pub struct Line(pub Vec<u32>);

impl Line {
    /// Whether the lane that has just reached `statement` enters the line there, and has not merely moved along it.
    pub fn is_entered(&self, context: &Context, statement: u32) -> bool {
        let order = |id| context.source.order_on_line(id);
        let earlier = context.lanes.of(context.lane).earlier_statement;
        self.0.contains(&statement) && !earlier.is_some_and(|it| self.0.contains(&it) && order(it) < order(statement))
    }
}

enum Piece {
    Text(String),
    Value(Expression),
}

pub struct Point {
    /// In the list that it came from.
    pub index: usize,
    pub is_for_any: bool,
    line: Line,
    condition: Option<Expression>,
    message: Option<Vec<Piece>>,
}

pub struct Points {
    all: Vec<Point>,
    by_statement: FxHashMap<u32, Vec<usize>>,
    pub log_limit: usize,
    pub only_logs_for: Option<Id>,
}

impl Point {
    /// Whether it applies to the lane that has just reached `statement`.
    pub fn applies(&self, context: &Context, statement: u32) -> Evaluated<bool> {
        let holds = || self.condition.as_ref().map_or(Ok(true), |condition| context.holds(condition));
        Ok(self.line.is_entered(context, statement) && holds()?)
    }

    /// An error takes the place of what it kept from being printed.
    pub fn print(&self, context: &Context, statement: u32) -> Option<String> {
        let print = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(it) => context.evaluate(it).map_or_else(|error| format!("<{error}>"), |it| context.text(&it)),
        };
        match self.applies(context, statement) {
            Ok(applies) => applies.then(|| self.message.iter().flatten().map(print).collect()),
            Err(error) => Some(format!("<{error}>")),
        }
    }
}

impl Points {
    pub fn new(source: &Source, list: &[Breakpoint]) -> (Self, Vec<BreakpointStatus>) {
        let (all, by_statement) = Default::default();
        let (mut points, mut statuses) =
            (Self { all, by_statement, log_limit: MAX_LOG_LINES, only_logs_for: None }, Vec::new());
        for (index, wanted) in list.iter().enumerate() {
            let known = source.file(wanted.file.as_deref());
            let file = known.map_or_else(|| wanted.file.clone().unwrap_or_default(), |file| file.name.clone());
            let stops = source.stops_on(&file, wanted.line);
            let line = stops.first().map(|&id| &source.places[id as usize]).map(|&Place { line, .. }| line);
            let point = match line {
                _ if known.is_none() => Err(format!("the program has no file named {file}")),
                None => Err(format!("no statement of a kernel is on line {}", wanted.line)),
                Some(_) => bind(source, index, wanted, stops),
            };
            statuses.push(BreakpointStatus { file, line, error: point.as_ref().err().cloned() });
            if let Ok(point) = point {
                point.line.0.iter().for_each(|&id| points.by_statement.entry(id).or_default().push(points.all.len()));
                points.all.push(point);
            }
        }
        (points, statuses)
    }

    pub fn has_any_at(&self, statement: u32) -> bool {
        self.by_statement.contains_key(&statement)
    }

    fn at(&self, statement: u32) -> impl Iterator<Item = &Point> {
        self.by_statement.get(&statement).into_iter().flatten().map(|&index| &self.all[index])
    }

    pub fn logs_at(&self, statement: u32) -> impl Iterator<Item = &Point> {
        self.at(statement).filter(|point| point.message.is_some())
    }

    pub fn breaks_at(&self, statement: u32) -> impl Iterator<Item = &Point> {
        self.at(statement).filter(|point| point.message.is_none())
    }

    /// Whether a breakpoint is for any work-item.
    pub fn search_all_groups(&self) -> bool {
        self.all.iter().any(|point| point.is_for_any && point.message.is_none())
    }
}

/// Keeps those of the line's statements that see all the names in the point's expressions.
fn bind(source: &Source, index: usize, wanted: &Breakpoint, mut stops: Vec<u32>) -> Evaluated<Point> {
    let condition = wanted.condition.as_deref().filter(|text| !text.trim().is_empty());
    let condition = condition.map(|text| Expression::parse(text, source)).transpose()?;
    let message = wanted.log.as_deref().map(|text| pieces(text, source)).transpose()?;
    let values =
        message.iter().flatten().filter_map(|it| if let Piece::Value(value) = it { Some(value) } else { None });
    let expressions: Vec<_> = condition.iter().chain(values).collect();
    let sees_all = |&id: &u32| expressions.iter().try_for_each(|it| it.check_names(source, source.statement(id).scope));
    let error = stops.last().and_then(|last| sees_all(last).err());
    stops.retain(|id| sees_all(id).is_ok());
    if let Some(error) = error.filter(|_| stops.is_empty()) {
        return Err(error);
    }
    Ok(Point { index, is_for_any: wanted.any_work_item == Some(true), line: Line(stops), condition, message })
}

/// Reads `sum = {sum}`, where `{{` and `}}` are braces. `i, sum` means `i = {i}, sum = {sum}`.
fn pieces(text: &str, source: &Source) -> Evaluated<Vec<Piece>> {
    let mut pieces = Vec::new();
    if !text.contains('{') {
        let mut depth = 0_i32;
        let separates = |letter| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            letter == ',' && depth == 0
        };
        for item in text.split(separates).map(str::trim) {
            let value = Expression::parse(item, source)
                .map_err(|error| format!("{error}; to print text, put each value in braces"))?;
            pieces.extend([
                Piece::Text(format!("{}{item} = ", if pieces.is_empty() { "" } else { ", " })),
                Piece::Value(value),
            ]);
        }
        return Ok(pieces);
    }
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('{') {
        pieces.push(Piece::Text(before.replace("}}", "}")));
        let (piece, later) = match after.strip_prefix('{') {
            Some(later) => (Piece::Text("{".to_owned()), later),
            None => {
                let (inner, later) = after.split_once('}').ok_or("this `{` has no `}`")?;
                (Piece::Value(Expression::parse(inner, source)?), later)
            }
        };
        pieces.push(piece);
        rest = later;
    }
    pieces.push(Piece::Text(rest.replace("}}", "}")));
    Ok(pieces)
}
