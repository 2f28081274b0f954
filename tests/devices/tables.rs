//! The query tables against Khronos's headers, and the docs against the tables.

use std::collections::BTreeMap;

use clscope::device::query::{ARGUMENT_QUERIES, Call, DEVICE_QUERIES, KERNEL_QUERIES, PLATFORM_QUERIES, enumerants};

use crate::fixture;

#[test]
fn codes_and_enumerants_are_those_of_the_headers() {
    let listing = fixture("devices/constants.txt");
    let entries = listing.lines().filter_map(|line| line.split_once(' '));
    let headers: BTreeMap<_, u64> = entries.map(|(name, value)| (name, value.parse().unwrap())).collect();
    let queries = (PLATFORM_QUERIES.iter().map(|query| (query.name, query.code)))
        .chain(DEVICE_QUERIES.iter().map(|query| (query.name, query.code)))
        .chain(ARGUMENT_QUERIES.iter().map(|query| (query.name, query.code)))
        .chain(KERNEL_QUERIES.iter().filter(|query| query.call != Call::Amd).map(|query| (query.name, query.code)));
    // The headers lack these. The real clinfo asks for them by code when its output is recorded.
    let is_unpublished = |name: &str| ["_PCI_", "ASYNC_ENGINE", "REAL_TIME"].iter().any(|part| name.contains(part));
    let queries = queries.filter(|(name, _)| !is_unpublished(name));
    for (name, value) in queries.map(|(name, code)| (name, code.into())).chain(enumerants()) {
        assert_eq!(headers.get(name), Some(&value), "{name}");
    }
}

#[test]
fn the_docs_list_every_kernel_query() {
    let page = fixture("../../docs/queries.md");
    for query in clscope::report::queries() {
        let row = format!("| `{}` | {:#X} | `{}` | {} |", query.name, query.code, query.r#type, query.explanation);
        assert!(page.contains(&row), "docs/queries.md lacks this row:\n{row}");
    }
}
