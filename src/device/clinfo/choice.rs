//! Picks one of the devices in clinfo's report. Devices are numbered from 1, GPUs first.

use super::import::{is_gpu, is_integrated, profile};
use super::listing::{self, Listing};
use crate::{DeviceError, Profile};
use clscope_base::sort::sort_by_key;

/// Far above the devices of any machine.
const MAX_DEVICES: usize = 256;

/// A profile for each device that makes one, GPUs first. There is at least one.
pub fn import(text: &str) -> Result<Vec<Profile>, DeviceError> {
    let listings = read(text)?;
    // A machine may have an accelerator that makes no profile, which should not hide its GPU.
    let profiles: Vec<_> = (0..listings.len()).filter_map(|index| numbered(&listings, index).ok()).collect();
    if profiles.is_empty() { Ok(vec![numbered(&listings, 0)?]) } else { Ok(profiles) }
}

/// The device that `wanted` names, by its number or by a part of its name. By default it is the first GPU that is not
/// integrated, or else the first device.
pub fn choose(text: &str, wanted: Option<&str>) -> Result<Profile, DeviceError> {
    let listings = read(text)?;
    let Some(wanted) = wanted else {
        let is_discrete = |listing: &Listing| is_gpu(listing) && !is_integrated(listing);
        return numbered(&listings, listings.iter().position(is_discrete).unwrap_or(0));
    };
    let index = match wanted.parse::<usize>() {
        Ok(number @ ..=MAX_DEVICES) => number.checked_sub(1).filter(|&index| index < listings.len()),
        _ => listings.iter().position(|listing| title(listing).to_lowercase().contains(&wanted.to_lowercase())),
    };
    let absent = || DeviceError::Import(format!("it has no device `{wanted}`; it has {}", list(&listings, None)));
    numbered(&listings, index.ok_or_else(absent)?)
}

fn read(text: &str) -> Result<Vec<Listing>, DeviceError> {
    let mut listings = listing::read(text)?;
    if listings.len() > MAX_DEVICES {
        return Err(DeviceError::Import(format!("it lists too many devices: the limit is {MAX_DEVICES}")));
    }
    sort_by_key(&mut listings, |listing| !is_gpu(listing));
    Ok(listings)
}

/// The profile of one device. Its id gets a number if an earlier device has the same name, and its `choice` lists the
/// other devices.
fn numbered(listings: &[Listing], index: usize) -> Result<Profile, DeviceError> {
    let (mut profile, number) = (profile(&listings[index])?, index + 1);
    if listings[..index].iter().any(|earlier| earlier.text("CL_DEVICE_NAME") == listings[index].text("CL_DEVICE_NAME"))
    {
        profile.id += &format!("-{number}");
    }
    if listings.iter().filter(|listing| is_gpu(listing)).count() > 1 {
        let (taken, others) = (title(&listings[index]), list(listings, Some(index)));
        let choice = format!("Of several GPUs, this is #{number} {taken}. The report also has {others}");
        profile.sources.push(choice.clone());
        profile.choice = Some(choice);
    }
    Ok(profile)
}

fn list(listings: &[Listing], except: Option<usize>) -> String {
    let others = listings.iter().enumerate().filter(|(index, _)| Some(*index) != except);
    others.map(|(index, listing)| format!("#{} {}", index + 1, title(listing))).collect::<Vec<_>>().join(", ")
}

/// ROCm names a device by its architecture, so people know it better by its board.
fn title(listing: &Listing) -> String {
    let name = listing.text("CL_DEVICE_NAME").unwrap_or_default();
    let board = listing.text("CL_DEVICE_BOARD_NAME_AMD").filter(|board| !board.is_empty() && *board != name);
    let details: Vec<_> = board.into_iter().chain(is_integrated(listing).then_some("integrated")).collect();
    if details.is_empty() { name.to_owned() } else { format!("{name} ({})", details.join(", ")) }
}
