//! Reads the two reports that have labels in place of C names: clinfo's default one, and that of AMD's own `clinfo`.
//!
//! Rows are found by their labels and not by columns, since pasting spoils those. A value that does not parse as its
//! query's type belongs to some other row whose label starts alike, and is skipped.

use super::listing::{Listing, is_failure, unindented};
use crate::query::{Answer, DEVICE_QUERIES, DeviceQuery, Style, Type};

/// Labels of AMD's clinfo, which end in a colon, and of older versions of clinfo. Each is paired with clinfo's present
/// label.
#[rustfmt::skip]
const OTHER_LABELS: &[(&str, &str)] = &[
    ("Preferred work group size multiple", "Preferred work group size multiple (kernel)"),
    ("Global Memory cache line", "Global Memory cache line size"),
    ("Name:", "Device Name"), ("Vendor:", "Device Vendor"), ("Vendor ID:", "Device Vendor ID"),
    ("Version:", "Device Version"), ("Profile:", "Device Profile"), ("Extensions:", "Device Extensions"),
    ("Board name:", "Device Board Name (AMD)"), ("Available:", "Device Available"),
    ("Max work items dimensions:", "Max work item dimensions"),
    ("Kernel Preferred work group size multiple:", "Preferred work group size multiple (kernel)"),
    ("Max number of images read arguments:", "Max number of read image args"),
    ("Max number of images write arguments:", "Max number of write image args"),
    ("Max read/write image args:", "Max number of read/write image args"),
    ("Max samplers within kernel:", "Max number of samplers per kernel"),
    ("Alignment (bits) of base address:", "Alignment of base address"),
    ("Minimum alignment (bytes) for any datatype:", "Minimum alignment for any data type"),
    ("Cache type:", "Global Memory cache type"), ("Cache size:", "Global Memory cache size"),
    ("Cache line size:", "Global Memory cache line size"), ("Constant buffer size:", "Max constant buffer size"),
    ("Max pipe arguments:", "Max number of pipe args"),
    ("Max pipe active reservations:", "Max active pipe reservations"),
    ("Max global variable size:", "Max size for global variable"),
    ("Max global variable preferred total size:", "Preferred total size of global vars"),
    ("Max on device events:", "Max events on device"), ("Max on device queues:", "Max queues on device"),
    ("Queue on device max size:", "Max size"), ("Queue on device preferred size:", "Preferred size"),
    ("Single precision floating point capability", "Single-precision Floating-point support"),
    ("SVM capabilities:", "Shared Virtual Memory (SVM) capabilities"),
    ("Queue properties:", "Queue properties"), ("Queue on Host properties:", "Queue properties (on host)"),
    ("Queue on Device properties:", "Queue properties (on device)"),
    // The bits of masks.
    ("Denorms:", "Denormals"), ("Quiet NaNs:", "Infinity and NANs"), ("Round to nearest even:", "Round to nearest"),
    ("Round to +ve and infinity:", "Round to infinity"), ("Coarse grain buffer:", "Coarse-grained buffer sharing"),
    ("Fine grain buffer:", "Fine-grained buffer sharing"), ("Fine grain system:", "Fine-grained system sharing"),
    ("Execute OpenCL kernels:", "Run OpenCL kernels"), ("Execute native function:", "Run native kernels"),
    ("Out-of-Order:", "Out-of-order execution"), ("Profiling :", "Profiling"),
];

/// Values that clinfo joins in one row and AMD's prints apart: the start of AMD's labels, and of the queries' C names.
const AMD_FAMILIES: [(&str, &str); 4] = [
    ("Preferred vector width ", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_"),
    ("Native vector width ", "CL_DEVICE_NATIVE_VECTOR_WIDTH_"),
    ("Max image 2D ", "CL_DEVICE_IMAGE2D_MAX_"),
    ("Max image 3D ", "CL_DEVICE_IMAGE3D_MAX_"),
];

pub fn read(text: &str) -> Vec<Listing> {
    let mut listings: Vec<Listing> = Vec::new();
    let (mut in_device, mut last) = (false, None);
    for line in text.lines().map(unindented).filter(|line| !line.trim().is_empty()) {
        // clinfo starts a device with its name, and AMD's with its type.
        if after_label(line, "Device Name").is_some() || line.starts_with("Device Type:") {
            listings.push(Listing::default());
            (in_device, last) = (true, None);
        }
        in_device &= !line.starts_with("Platform Name") && !line.starts_with("NULL platform");
        if let Some(listing) = listings.last_mut().filter(|_| in_device) {
            last = read_line(listing, line, last);
        }
    }
    // The tests at the end of the report name devices again.
    listings.retain(|listing| listing.0.len() > 1);
    listings
}

/// Reads one line. `last` is the query of the row above, which this line may continue. Returns the query that the next
/// line may continue.
fn read_line(listing: &mut Listing, line: &str, last: Option<&'static DeviceQuery>) -> Option<&'static DeviceQuery> {
    let other = OTHER_LABELS.iter().find_map(|(label, usual)| Some(format!("{usual} {}", after_label(line, label)?)));
    if let Some(query) = last.filter(|query| continue_row(listing, query, other.as_deref().unwrap_or(line))) {
        return Some(query);
    }
    let Some((query, value)) = query_by_label(line).or_else(|| query_by_label(other.as_deref()?)) else {
        read_amd_row(listing, line);
        return None;
    };
    if !is_failure(value) {
        for (name, answer) in answers(query, value) {
            listing.0.entry(name).or_insert(answer);
        }
    }
    Some(query)
}

/// The rest of a line that starts with `label`, ignoring case and a colon after the label.
fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(label.len()).filter(|_| !label.is_empty())?;
    let rest = start.eq_ignore_ascii_case(label).then(|| rest.strip_prefix(':').unwrap_or(rest))?;
    (rest.is_empty() || rest.starts_with([' ', '\t'])).then(|| rest.trim_start())
}

/// The query with the longest label that starts the line, and its value.
fn query_by_label(line: &str) -> Option<(&'static DeviceQuery, &str)> {
    let rows = DEVICE_QUERIES.iter().filter_map(|query| Some((query, after_label(line, query.label.trim_start())?)));
    // A short label, such as `Global`, starts other rows too, whose values then start with a word.
    let is_value = |query: &DeviceQuery, value: &str| {
        let is_number = matches!(query.ty, Type::Uint | Type::Ulong | Type::Size);
        !is_number || matches!(query.style, Style::Joined(_)) || !value.starts_with(char::is_alphabetic)
    };
    rows.filter(|(query, value)| is_value(query, value)).min_by_key(|(_, value)| value.len())
}

/// Reads a row of AMD's that is only part of one in clinfo's report. `None` if the line is no such row.
fn read_amd_row(listing: &mut Listing, line: &str) -> Option<()> {
    let (label, value) = line.split_once(':')?;
    let number = numbers(value).next()?;
    if label.starts_with("Max work items[") {
        if let Answer::Sizes(sizes) = listing.0.entry("CL_DEVICE_MAX_WORK_ITEM_SIZES").or_insert(Type::Sizes.of(0)) {
            sizes.push(number);
        }
        return Some(());
    }
    let name = |(start, c_start): &(&str, &str)| Some(c_start.to_string() + &label.strip_prefix(start)?.to_uppercase());
    let query = DeviceQuery::named(&AMD_FAMILIES.iter().find_map(name)?)?;
    listing.0.insert(query.name, query.ty.of(number));
    Some(())
}

/// Adds a line to the row above it, if it is one of that mask's bits or of that list's entries.
fn continue_row(listing: &mut Listing, query: &DeviceQuery, line: &str) -> bool {
    match (query.ty, listing.0.get_mut(query.name)) {
        (Type::Mask(names), Some(Answer::Ulong(mask))) => names.names.iter().any(|bit| {
            let value = after_label(line, bit.label).map(str::trim_end);
            *mask |= if value == Some("Yes") { bit.value } else { 0 };
            matches!(value, Some("Yes" | "No"))
        }),
        (Type::NameVersions, Some(Answer::NameVersions(list))) if query_by_label(line).is_none() => {
            let Some(entry) = name_version(line) else { return false };
            list.push(entry);
            true
        }
        _ => false,
    }
}

/// The answers in one row. A row such as `16384x16384 pixels` also answers the queries without a label that follow its
/// own in [`DEVICE_QUERIES`].
fn answers(query: &'static DeviceQuery, value: &str) -> Vec<(&'static str, Answer)> {
    let parts: Vec<u64> = match query.name {
        _ if !matches!(query.style, Style::Joined(_)) => {
            return Vec::from_iter(answer(query, value).map(|answer| (query.name, answer)));
        }
        "CL_DEVICE_ADDRESS_BITS" => numbers(value).take(1).chain([u64::from(!value.contains("Big"))]).collect(),
        "CL_DEVICE_PCI_BUS_ID_NV" => nvidia_address(value).unwrap_or_default(),
        // The table has the height before the width.
        "CL_DEVICE_IMAGE2D_MAX_HEIGHT" | "CL_DEVICE_IMAGE3D_MAX_HEIGHT" => {
            [1, 0, 2].into_iter().map_while(|axis| numbers(value).nth(axis)).collect()
        }
        _ => numbers(value).collect(),
    };
    let following = DEVICE_QUERIES.iter().skip_while(|other| other.name != query.name).skip(1);
    let joined = std::iter::once(query).chain(following.take_while(|other| other.label.is_empty()));
    joined.zip(parts).map(|(query, number)| (query.name, query.ty.of(number))).collect()
}

fn answer(query: &DeviceQuery, value: &str) -> Option<Answer> {
    let (ty, word) = (query.ty, value.trim_end());
    let value_of = |text: &str| match ty {
        Type::Enum(names) | Type::Mask(names) | Type::Properties(names) => {
            let text = if text == "Scratchpad" { "Local" } else { text };
            names.names.iter().find(|name| name.label.eq_ignore_ascii_case(text) || name.c_name == text)
        }
        _ => None,
    };
    let values = || word.split([',', '|']).filter_map(|part| Some(value_of(part.trim())?.value));
    Some(match ty {
        Type::Text => ty.parse(if word == "(n/a)" { "" } else { value })?,
        Type::Bool => match word {
            "Yes" | "1" => Answer::Bool(true),
            "No" | "0" => Answer::Bool(false),
            _ => return None,
        },
        Type::Sizes => Answer::Sizes(numbers(value).collect()),
        Type::Enum(_) => ty.of(values().next()?),
        Type::Mask(_) => ty.of(values().fold(0, |mask, bit| mask | bit)),
        Type::Properties(_) => Answer::Sizes(values().collect()),
        Type::NameVersions => Answer::NameVersions(Vec::from_iter(name_version(value))),
        Type::Topology => ty.parse(word)?,
        _ if word.starts_with("0x") => ty.parse(word.split(' ').next()?)?,
        _ if query.name == "CL_DEVICE_VENDOR_ID" && word.ends_with('h') => {
            ty.parse(&format!("0x{}", word.trim_end_matches('h')))?
        }
        _ => ty.parse(word.split(|letter: char| !letter.is_ascii_digit()).next()?)?,
    })
}

/// The decimal numbers in a value, without the scaled sizes and remarks that are in brackets.
fn numbers(value: &str) -> impl Iterator<Item = u64> {
    let outside = value.split(['(', ')']).step_by(2);
    outside
        .flat_map(|part| part.split(|letter: char| !letter.is_ascii_digit()))
        .filter_map(|digits| digits.parse().ok())
}

/// Reads `OpenCL C   0x400000 (1.0.0)`.
fn name_version(entry: &str) -> Option<(String, u32)> {
    let (before, _) = entry.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let (name, number) = before.trim_end().rsplit_once(' ')?;
    Some((name.trim().to_owned(), Type::Version.parse(number)?.number()?.try_into().ok()?))
}

/// The bus, slot and domain of `PCI-E, 0000:01:00.0`.
fn nvidia_address(value: &str) -> Option<Vec<u64>> {
    let mut parts =
        value.trim_end().rsplit([' ', ':', '.']).map(|part| u16::from_str_radix(part, 16).ok().map(u64::from));
    let (function, device, bus) = (parts.next()??, parts.next()??, parts.next()??);
    Some(vec![bus, device << 3 | function, parts.next().flatten().unwrap_or(0)])
}
