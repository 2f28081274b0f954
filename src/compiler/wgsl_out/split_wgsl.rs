//! Lets a WGSL kernel run a part of its work-groups at a time.
//!
//! A dispatch always counts its groups from 0. So each parameter of the entry point that tells a place in the grid is
//! renamed, and the body starts by declaring the old name with the offset from a uniform added:
//!
//! ```wgsl
//! fn main(@builtin(workgroup_id) clscope_part_0: vec3u) {
//!     let group = clscope_part_0 + clscope_part.first_group;
//! ```

use std::fmt::Write;
use std::ops::Range;

use crate::wgsl::lexer::tokens;

/// The name of the added uniform. All other added names start with it.
const PART: &str = "clscope_part";
/// The size of the added uniform: three vectors of three words, each padded to four.
pub const SPLIT_UNIFORM_BYTES: u64 = 48;

/// The contents of the uniform, for the dispatch that starts at the group `first`.
pub fn split_uniforms(first: [u32; 3], groups: [u32; 3], local_size: [u32; 3]) -> Vec<u8> {
    let first_invocation = [0, 1, 2].map(|dimension| first[dimension].wrapping_mul(local_size[dimension]));
    [first, first_invocation, groups]
        .into_iter()
        .flat_map(|[x, y, z]| [x, y, z, 0])
        .flat_map(u32::to_le_bytes)
        .collect()
}

/// Rewrites `source`, with the uniform at `binding` of group 0. `None` if the entry point has an input that is not
/// known here.
pub fn split_wgsl(source: &str, entry_point: &str, binding: u32) -> Option<String> {
    if source.contains(PART) {
        return None;
    }
    let places: Vec<Range<usize>> =
        tokens(source, usize::MAX).iter().map(|it| it.start as usize..it.end as usize).collect();
    let words: Vec<&str> = places.iter().map(|place| &source[place.clone()]).collect();
    let header = between(&words, ["fn", entry_point, "("], "{")?;
    let (mut text, mut copied, mut declarations) = (String::new(), 0, String::new());
    for (number, parameter) in inputs(&words, header.clone()).into_iter().enumerate() {
        let (name, given) = (words[parameter.name], format!("{PART}_{number}"));
        let value = match parameter.built_in {
            Some(built_in) => in_whole_grid(built_in, &given)?,
            None => {
                let copy = format!("{given}_copy");
                write!(declarations, " var {copy} = {given};").ok()?;
                for member in inputs(&words, struct_members(&words, words.get(parameter.name + 2)?)?) {
                    let field = format!("{copy}.{}", words[member.name]);
                    write!(declarations, " {field} = {};", in_whole_grid(member.built_in?, &field)?).ok()?;
                }
                copy
            }
        };
        write!(declarations, " let {name} = {value};").ok()?;
        write!(text, "{}{given}", &source[copied..places[parameter.name].start]).ok()?;
        copied = places[parameter.name].end;
    }
    let body = places[header.end].end;
    Some(format!(
        "{text}{}{declarations}{}\n\
         struct {PART}_type {{ first_group: vec3<u32>, first_invocation: vec3<u32>, groups: vec3<u32> }}\n\
         @group(0) @binding({binding}) var<uniform> {PART}: {PART}_type;\n",
        &source[copied..body],
        &source[body..]
    ))
}

/// An expression for a built-in value as it would be in one dispatch of all groups, given its `value` in a part.
fn in_whole_grid(built_in: &str, value: &str) -> Option<String> {
    match built_in {
        "workgroup_id" => Some(format!("{value} + {PART}.first_group")),
        "global_invocation_id" => Some(format!("{value} + {PART}.first_invocation")),
        "num_workgroups" => Some(format!("{PART}.groups")),
        _ if built_in.starts_with("local_") || built_in.contains("subgroup") => Some(value.to_owned()),
        _ => None,
    }
}

/// A parameter or a struct's member.
struct Input<'a> {
    /// An index into the words.
    name: usize,
    built_in: Option<&'a str>,
}

fn inputs<'a>(words: &[&'a str], list: Range<usize>) -> Vec<Input<'a>> {
    let (mut found, mut built_in) = (Vec::new(), None);
    for index in list {
        match words[index..] {
            ["@", "builtin", "(", name, ..] => built_in = Some(name),
            [_, ":", ..] => found.push(Input { name: index, built_in: built_in.take() }),
            _ => {}
        }
    }
    found
}

/// The words after `opening`, up to the next `closing`.
fn between(words: &[&str], opening: [&str; 3], closing: &str) -> Option<Range<usize>> {
    let start = words.windows(opening.len()).position(|window| window == opening)? + opening.len();
    Some(start..start + words[start..].iter().position(|word| *word == closing)?)
}

/// The words of a struct's members. `name` may be an alias of the struct.
fn struct_members(words: &[&str], name: &str) -> Option<Range<usize>> {
    let name = between(words, ["alias", name, "="], ";").map_or(name, |target| words[target.start]);
    between(words, ["struct", name, "{"], "}")
}
