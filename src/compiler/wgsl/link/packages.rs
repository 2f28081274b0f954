//! Finds the files of WESL's modules: `package::a::b` is `a/b.wesl` or `a/b.wgsl` under the package's root.
//!
//! The shader's own package has its root in the first `-I` folder, or else above the shader. Any other package is known by
//! the name in its `Cargo.toml` or `package.json`, or by the name of its folder.

use super::library::{Library, as_folder, ends_with, folder_of};
use crate::source::Span;

const MANIFESTS: [&str; 2] = ["Cargo.toml", "package.json"];
/// Where packages keep their shaders, if no `wesl.toml` says.
const USUAL_ROOTS: [&str; 4] = ["shaders/", "src/shaders/", "src/", ""];

/// Where a module is.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    /// The root of its package. That of the shader is not known until an import is found.
    pub root: Option<String>,
}

/// `folder` and those above it, nearest first.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    let has_parent = |folder: &str| !matches!(folder, "" | "/") && !folder.ends_with("../");
    std::iter::successors(Some(folder), move |folder| has_parent(folder).then(|| folder_of(folder)))
}

/// The first string that `text`, in TOML or JSON, gives to `key`.
fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split(['\n', '{', ',']).find_map(|line| {
        let (own, value) = line.split_once(['=', ':'])?;
        (own.trim().trim_matches('"') == key).then(|| value.split(['"', '\'']).nth(1))?
    })
}

impl Library<'_> {
    /// The module that `name` means in the module at `from`. `Err` has the path where it was expected.
    pub fn wesl_module(&self, name: &[String], from: &Place, span: Span) -> Result<Place, String> {
        let ups = name.iter().take_while(|part| *part == "super").count();
        let rest = &name[ups.max(1)..];
        let under = |root: &str| Some(Place { path: self.module_under(root, rest)?, root: Some(root.to_owned()) });
        let (found, expected) = match (name[0].as_str(), &from.root) {
            ("super", root) => {
                let folder = as_folder(&[folder_of(&from.path), &"../".repeat(ups - 1)].concat());
                (under(&folder).map(|place| Place { root: root.clone(), ..place }), folder)
            }
            ("package", Some(root)) => (under(root), root.clone()),
            ("package", None) => {
                (self.in_own_package(&under, span), self.folders.first().unwrap_or(&self.home).clone())
            }
            (package, _) => (self.in_package(package, &under, span), format!("{package}/")),
        };
        found.ok_or_else(|| {
            format!("{expected}{}.wesl", if rest.is_empty() { "package".into() } else { rest.join("/") })
        })
    }

    fn module_under(&self, root: &str, parts: &[String]) -> Option<String> {
        let stem = [root, &parts.join("/")].concat();
        let stems = match parts {
            [] => vec![format!("{stem}package"), format!("{stem}lib"), stem.trim_end_matches('/').to_owned()],
            _ => vec![stem],
        };
        let mut paths = stems.iter().flat_map(|stem| [format!("{stem}.wesl"), format!("{stem}.wgsl")]);
        paths.find(|path| self.read(path).is_some())
    }

    fn in_own_package(&self, under: &dyn Fn(&str) -> Option<Place>, span: Span) -> Option<Place> {
        if let Some(place) = self.folders.first().and_then(|root| under(root)) {
            return Some(place);
        }
        // There is nothing to choose from, and each look for a manifest costs an embed a request.
        if self.home.is_empty() {
            return under("");
        }
        let is_package =
            |folder: &&str| self.read(&format!("{folder}wesl.toml")).is_some() || self.name_in(folder).is_some();
        let package = ancestors(&self.home).find(is_package);
        let declared = package.into_iter().flat_map(|folder| self.roots_in(folder));
        declared.filter(|root| self.home.starts_with(root)).find_map(|root| under(&root)).or_else(|| {
            let inside = ancestors(&self.home).take_while(|folder| folder.len() >= package.map_or(0, str::len));
            let places: Vec<Place> = inside.filter_map(under).collect();
            self.only(places.iter().map(|place| place.path.clone()).collect(), span);
            places.into_iter().next()
        })
    }

    fn in_package(&self, name: &str, under: &dyn Fn(&str) -> Option<Place>, span: Span) -> Option<Place> {
        let within = |package: &str| self.roots_in(package).iter().find_map(|root| under(root));
        let is_named = |folder: &str| ends_with(&folder.replace('-', "_"), &format!("{name}/"));
        let package_above = |folder| ancestors(folder).find_map(|above| Some((above, self.name_in(above)?)));
        let by_option = self.folders.iter().find_map(|folder| {
            let is_meant = is_named(folder) || package_above(folder).is_some_and(|(_, own)| own == name);
            is_meant.then(|| under(folder).or_else(|| within(folder)))?
        });
        let beside = || {
            let own = package_above(&self.home).filter(|(_, own)| own == name).map(|(folder, _)| folder.to_owned());
            let folders = self.folders.iter().map(String::as_str).chain(ancestors(&self.home)).chain([""]);
            let named = folders.flat_map(|folder| {
                let installed = |name: &str| format!("{folder}node_modules/{name}/");
                [format!("{folder}{name}/"), installed(name), installed(&name.replace('_', "-"))]
            });
            own.into_iter().chain(named).find_map(|package| within(&package))
        };
        let listed = || {
            self.listings().find_map(|paths| {
                let mut packages: Vec<&str> = Vec::new();
                for path in paths {
                    let is_manifest = MANIFESTS.iter().any(|manifest| ends_with(path, manifest));
                    let declares = is_manifest && self.name_in(folder_of(path)).is_some_and(|own| own == name);
                    packages.extend(ancestors(folder_of(path)).find(|folder| declares || is_named(folder)));
                    packages.dedup();
                }
                let places: Vec<Place> = packages.into_iter().filter_map(within).collect();
                let nearest = self.nearest(places.iter().map(|place| place.path.clone()).collect(), span)?;
                places.into_iter().find(|place| place.path == nearest)
            })
        };
        by_option.or_else(beside).or_else(listed)
    }

    /// The name of the package whose manifest is in `folder`, as an import spells it.
    fn name_in(&self, folder: &str) -> Option<String> {
        MANIFESTS.iter().find_map(|manifest| {
            let file = self.read(&[folder, manifest].concat())?;
            let table = if manifest.ends_with(".toml") { file.text.split_once("[package]")?.1 } else { &file.text };
            Some(setting(table, "name")?.trim_start_matches('@').replace('/', "__").replace('-', "_"))
        })
    }

    /// Where the package in `folder` may have its root.
    fn roots_in(&self, folder: &str) -> Vec<String> {
        let file = self.read(&format!("{folder}wesl.toml"));
        let declared = file.as_ref().and_then(|file| setting(&file.text, "root"));
        declared.into_iter().chain(USUAL_ROOTS).map(|root| as_folder(&[folder, root].concat())).collect()
    }
}
