//! `clinfo --json`. It is written as text, because clinfo keeps the order of rows and repeats the key `OpenCL C`.

use serde_json::json;

use super::{dotted, listed};
use crate::Profile;
use crate::query::{Answer, PLATFORM_QUERIES, Type};

pub fn print(profile: &Profile) -> String {
    let platform =
        members(PLATFORM_QUERIES.iter().map(|query| (query.name, value(query.ty, &query.answer()))), ",\n    ");
    let device = members(listed(profile).map(|(query, answer)| (query.name, value(query.ty, &answer))), ",\n    ");
    format!(
        "{{\n  \"platforms\": [{{\n    {platform}\n  }}],\n  \
         \"devices\": [{{\"online\": [{{\n    {device}\n  }}]}}]\n}}\n"
    )
}

fn members<'a>(members: impl Iterator<Item = (&'a str, String)>, separator: &str) -> String {
    members.map(|(name, value)| format!("{}: {value}", json!(name))).collect::<Vec<_>>().join(separator)
}

fn value(ty: Type, answer: &Answer) -> String {
    let version = |number: u64| json!({"raw": number, "version": dotted(number)}).to_string();
    let number = answer.number().unwrap_or(0);
    match (ty, answer) {
        (Type::Version, _) => version(number),
        (Type::Mask(names), _) => {
            let bits: Vec<_> = names.bits_of(number).map(|bit| bit.c_name).collect();
            json!({"raw": number, names.json_key: bits}).to_string()
        }
        (Type::Enum(_) | Type::Topology, _) => json!(ty.spell(answer)).to_string(),
        (Type::Properties(_), _) => json!(ty.spell(answer).split_terminator(" | ").collect::<Vec<_>>()).to_string(),
        (_, Answer::NameVersions(list)) => {
            format!("{{{}}}", members(list.iter().map(|(name, number)| (&**name, version((*number).into()))), ", "))
        }
        _ => json!(answer).to_string(),
    }
}
