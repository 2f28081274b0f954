//! The built-in profiles, and loading profiles from JSON.
//!
//! A profile may name a model in `extends` and give only what differs, as a JSON merge patch (RFC 7396). Each model is
//! parsed the first time that it is asked for.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{DeviceError, LIVE_ID, PROFILE_VERSION, Profile, clinfo};
use clscope_base::{json, text};

macro_rules! models {
    ($($id:literal),* $(,)?) => { [$(($id, include_str!(concat!("profiles/", $id, ".json")))),*] };
}

const MODELS: [(&str, &str); 28] = models![
    "simulator",
    "webgpu-baseline",
    "amd-gfx803",
    "amd-gfx906",
    "amd-gfx90a",
    "amd-mi250x",
    "amd-gfx942",
    "amd-gfx1030",
    "amd-gfx1100",
    "amd-gfx1101",
    "amd-gfx1201",
    "intel-gen7",
    "intel-gen9",
    "intel-xe-lp",
    "intel-xe-hpg",
    "intel-xe2",
    "nvidia-sm75",
    "nvidia-sm80",
    "nvidia-sm86",
    "nvidia-rtx3060",
    "nvidia-sm89",
    "nvidia-sm90",
    "nvidia-sm100",
    "nvidia-sm120",
    "apple-m1",
    "apple-m4",
    "arm-mali-g610",
    "qualcomm-adreno-650",
];

/// How many edits a mistyped id may be from one that we suggest.
const NEAR_EDITS: usize = 2;
/// clinfo prints about 20 kB for a device.
const MAX_FILE_BYTES: usize = 16 << 20;

impl Profile {
    /// The ids of every built-in profile: `simulator`, then the models. The live `webgpu` device is not one.
    pub fn model_ids() -> impl Iterator<Item = &'static str> {
        MODELS.iter().map(|(id, _)| *id)
    }

    /// The built-in profile with this id.
    pub fn model(id: &str) -> Result<Arc<Profile>, DeviceError> {
        Self::model_at(index_of(id)?)
    }

    fn model_at(index: usize) -> Result<Arc<Profile>, DeviceError> {
        static PARSED: [OnceLock<Result<Arc<Profile>, DeviceError>>; MODELS.len()] =
            [const { OnceLock::new() }; MODELS.len()];
        PARSED[index].get_or_init(|| Profile::from_json(MODELS[index].1).map(Arc::new)).clone()
    }

    /// Every built-in profile, in the order of [`Profile::model_ids`].
    pub fn models() -> impl Iterator<Item = Arc<Profile>> {
        (0..MODELS.len()).filter_map(|index| Self::model_at(index).ok())
    }

    /// A file with a profile's own JSON, or with what clinfo printed. `wanted` is as for [`clinfo::choose`].
    pub fn from_file(bytes: &[u8], wanted: Option<&str>) -> Result<Profile, DeviceError> {
        match DeviceFile::decode(bytes)? {
            DeviceFile::Profile(json) => Self::from_json_alone(&json, wanted),
            DeviceFile::Clinfo(output) => clinfo::choose(&output, wanted),
        }
    }

    /// Refuses a choice among the file's devices.
    pub fn from_json_alone(text: &str, wanted: Option<&str>) -> Result<Profile, DeviceError> {
        if wanted.is_some() {
            return Err(DeviceError::field(".", "a profile is one device, so there is none to choose"));
        }
        Self::from_json(text)
    }

    pub fn from_json(text: &str) -> Result<Profile, DeviceError> {
        Self::from_value(parse(text)?)
    }

    pub fn from_value(value: Value) -> Result<Profile, DeviceError> {
        if !value.is_object() {
            return Err(DeviceError::field(".", "a profile is a JSON object"));
        }
        // Checked first, so that a newer format is reported as that and not as an unknown field.
        if value["version"].as_f64() != Some(PROFILE_VERSION.into()) {
            let problem = format!(
                "this release reads version {PROFILE_VERSION}, and found {}",
                json::describe(&value["version"])
            );
            return Err(DeviceError::field("version", problem));
        }
        let mut profile: Profile = json::read(&expand(value)?)
            .map_err(|misfit| DeviceError::field(misfit.path().strip_prefix('.').unwrap_or("."), misfit.to_string()))?;
        profile.language.announce_software_doubles();
        profile.validate()?;
        Ok(profile)
    }
}

/// The text of a file that describes devices.
pub enum DeviceFile<'a> {
    Profile(Cow<'a, str>),
    Clinfo(Cow<'a, str>),
}

impl<'a> DeviceFile<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, DeviceError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(DeviceError::field(".", format!("it is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let text = text::decode(bytes).map_err(|binary| DeviceError::Syntax(binary.to_string()))?;
        Ok(if is_clinfo(&text) { Self::Clinfo(text) } else { Self::Profile(text) })
    }
}

fn is_clinfo(text: &str) -> bool {
    let marks = ["\"platforms\"", "CL_PLATFORM_NAME", "CL_DEVICE_NAME ", "Max compute units"];
    let plain = text::plain_output(text);
    !text.contains('{') || marks.iter().any(|mark| plain.contains(mark))
}

fn parse(text: &str) -> Result<Value, DeviceError> {
    let json = text.trim_start_matches('\u{feff}');
    serde_json::from_str(json).map_err(|error| DeviceError::Syntax(text::json_fault(json, &error)))
}

fn index_of(id: &str) -> Result<usize, DeviceError> {
    if id == LIVE_ID {
        return Err(DeviceError::NoAdapter);
    }
    MODELS.iter().position(|(known, _)| *known == id).ok_or_else(|| {
        let all = || std::iter::once(LIVE_ID).chain(Profile::model_ids());
        let passing = |test: fn(&str, &str) -> bool| all().filter(|known| test(id, known)).collect::<Vec<_>>();
        let tests = [names_product, is_near, has_every_word, has_a_word];
        let near = tests.into_iter().map(passing).find(|names| !names.is_empty()).unwrap_or_default();
        DeviceError::Unknown {
            id: id.to_owned(),
            near: !near.is_empty(),
            names: if near.is_empty() { all().collect() } else { near },
        }
    })
}

/// Whether each word of `typed` is in the name of the model `known`, as in `rtx-4090`, or joins two there, as `rtx4090`.
fn names_product(typed: &str, known: &str) -> bool {
    let is_separator = |c: char| !c.is_ascii_alphanumeric();
    let Ok(model) = Profile::model(known) else { return false };
    // What is in brackets is the architecture, which `is_near` finds along with its neighbours.
    let product = model.name.split('(').next().unwrap_or_default();
    let words: Vec<&str> = product.split(is_separator).filter(|own| !own.is_empty()).collect();
    let is_among = |word: &str, count| words.windows(count).any(|own| own.concat().eq_ignore_ascii_case(word));
    typed.split(is_separator).all(|word| is_among(word, 1) || is_among(word, 2))
}

/// Whether `typed` is part of the id `known`, or a typing error away from it or from its part after the vendor.
fn is_near(typed: &str, known: &str) -> bool {
    let plain = |id: &str| id.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let (typed, chip) = (plain(typed), plain(known.split_once('-').map_or(known, |(_, chip)| chip)));
    let known = plain(known);
    typed.len() > 1
        && typed.len() < 2 * known.len()
        && (known.contains(&typed)
            || strsim::levenshtein(&typed, &known) <= NEAR_EDITS
            || strsim::levenshtein(&typed, &chip) < NEAR_EDITS)
}

/// For each run of letters or of digits in `typed`, whether `known` holds it.
fn words_found<'a>(typed: &'a str, known: &'a str) -> impl Iterator<Item = bool> {
    let letters = typed.split(|c: char| !c.is_ascii_alphabetic());
    let words = letters.chain(typed.split(|c: char| !c.is_ascii_digit())).filter(|word| word.len() > 1);
    words.map(|word| known.contains(&word.to_ascii_lowercase()))
}

fn has_every_word(typed: &str, known: &str) -> bool {
    has_a_word(typed, known) && words_found(typed, known).all(|is_found| is_found)
}

fn has_a_word(typed: &str, known: &str) -> bool {
    words_found(typed, known).any(|is_found| is_found)
}

/// Resolves `extends`. It can name only built-in profiles, which form no cycle.
fn expand(mut patch: Value) -> Result<Value, DeviceError> {
    let Some(fields) = patch.as_object_mut() else { return Ok(patch) };
    fields.remove("$schema");
    let Some(base) = fields.remove("extends") else { return Ok(patch) };
    if !fields.contains_key("id") {
        return Err(DeviceError::field("id", "a profile that extends a model needs an id of its own"));
    }
    let id = base.as_str().ok_or_else(|| DeviceError::field("extends", "expected the id of a model"))?;
    let index = index_of(id).map_err(|error| DeviceError::field("extends", error.to_string()))?;
    let mut merged = expand(parse(MODELS[index].1)?)?;
    merge(&mut merged, patch);
    Ok(merged)
}

fn merge(base: &mut Value, patch: Value) {
    match (base, patch) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (name, change) in changes {
                if change.is_null() {
                    fields.remove(&name);
                } else {
                    merge(fields.entry(name).or_insert(Value::Null), change);
                }
            }
        }
        (base, patch) => *base = patch,
    }
}
