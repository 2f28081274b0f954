//! The form of a CUDA texture or surface object in a launch.

use serde::Deserialize;

use super::given::{Given, Path};
use crate::cl::{AddressMode, Number, Result, Scalar, TextureDescription};

const SETTINGS: [&str; 8] = ["texture", "size", "pitch", "addressing", "filter", "normalized", "readMode", "border"];
/// The keys that say what its buffer holds, or which that is.
const TEXELS: [&str; 6] = ["data", "fill", "seed", "range", "use", "offset"];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Filter {
    #[serde(alias = "nearest")]
    Point,
    Linear,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum ReadMode {
    Element,
    Normalized,
}

pub(super) struct Texture {
    pub description: TextureDescription,
    /// Its buffer, as an argument would give that.
    pub texels: Given,
}

impl Texture {
    pub fn read(given: &Given, path: Path) -> Result<Self> {
        given.check_keys(&[&SETTINGS[..], &TEXELS].concat(), path)?;
        let name: String = given.read("texture", path)?.unwrap_or_default();
        let (channel, channels) = name.split_at(name.trim_end_matches(['1', '2', '4']).len());
        let channel = Scalar::from_name(channel).filter(|_| channels.len() < 2).ok_or_else(|| {
            path.key("texture").error(format!("`{name}` is not the type of a texel, such as `float` or `uchar4`"))
        })?;
        let size: Vec<u32> = given.read("size", path)?.unwrap_or_default();
        if !(1..=3).contains(&size.len()) {
            return Err(path.key("size").error("give the texels in each of one to three dimensions, such as [64, 64]"));
        }
        let modes: Vec<AddressMode> = match given.get("addressing") {
            Some(list @ Given::List(_)) => list.parse(path.key("addressing"))?,
            _ => vec![given.read("addressing", path)?.unwrap_or_default(); 3],
        };
        let channels: u8 = channels.parse().unwrap_or(1);
        let extent = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        let packed = extent[0].saturating_mul(channel.size() as u32 * u32::from(channels));
        let row_pitch = given.read("pitch", path)?.unwrap_or(packed);
        if row_pitch < packed || !row_pitch.is_multiple_of(channel.size() as u32) {
            return Err(path
                .key("pitch")
                .error(format!("expected whole channels, and at least a row's {packed} bytes")));
        }
        let description = TextureDescription {
            offset: given.read("offset", path)?.unwrap_or(0),
            extent,
            row_pitch,
            slice_pitch: row_pitch.saturating_mul(extent[1]),
            channels,
            channel: channel.element(),
            address_modes: std::array::from_fn(|axis| modes.get(axis).copied().unwrap_or_default()),
            is_filtered: given.read("filter", path)? == Some(Filter::Linear),
            has_normalized_coordinates: given.read("normalized", path)?.unwrap_or(false),
            reads_normalized: given.read("readMode", path)? == Some(ReadMode::Normalized),
            border: given.read("border", path)?.unwrap_or_default(),
        };
        description.check(u64::MAX).map_err(|reason| path.error(reason))?;

        let is_for_buffer = |(key, _): &&(String, Given)| TEXELS.contains(&key.as_str()) && key != "offset";
        let mut entries: Vec<_> = given.entries().iter().filter(is_for_buffer).cloned().collect();
        if given.get("use").is_none() {
            let length = i128::from(description.slice_pitch) * i128::from(extent[2]) / channel.size() as i128;
            entries.push(("buffer".into(), Given::Text(channel.name().into())));
            entries.push(("length".into(), Given::Number(Number::Integer(length))));
            clscope_base::sort::sort_by_key(&mut entries, |(key, _)| key.clone());
        }
        Ok(Self { description, texels: Given::Object(entries) })
    }
}
