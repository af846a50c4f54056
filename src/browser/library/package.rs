//! An npm package's `package.json`: where its entries are, and what it depends on.

use std::fmt::Display;
use std::path::PathBuf;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use url::Url;

use super::address::npm_url;
use crate::Error;

/// The conditions of `exports` that a bundler for browsers meets.
const IMPORTING: &[&str] = &["browser", "import", "module", "production", "default"];
const REQUIRING: &[&str] = &["browser", "require", "production", "default"];

#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct Manifest {
    exports: Option<Target>,
    #[serde(flatten)]
    fields: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Target {
    Path(String),
    Fallbacks(Vec<Target>),
    /// By subpath or by condition.
    Choices(#[serde(deserialize_with = "in_order")] Vec<(String, Target)>),
    Nothing(IgnoredAny),
}

pub struct Package {
    pub manifest: Manifest,
    /// Where it is installed. `None` if its files are downloads.
    pub folder: Option<PathBuf>,
}

impl Package {
    pub fn url(&self, path: &str) -> Url {
        npm_url(self.manifest.name(), self.manifest.version(), path)
    }
}

impl Manifest {
    /// `file` is what an error calls it.
    pub fn parse(bytes: &[u8], file: impl Display) -> crate::Result<Self> {
        serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)
            .map_err(|cause| Error::failed(format!("{file} is malformed: {cause}")))
    }

    pub fn name(&self) -> &str {
        self.first(&["name"]).unwrap_or_default()
    }

    pub fn version(&self) -> &str {
        self.first(&["version"]).unwrap_or_default()
    }

    /// The versions that it asks for. Those that are no range, such as a git address, stand for any.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        let lists = ["dependencies", "peerDependencies", "devDependencies", "optionalDependencies"];
        let versions = lists.into_iter().find_map(|list| self.fields[list][name].as_str())?;
        Some(if nodejs_semver::Range::parse(versions).is_ok() { versions } else { "" })
    }

    /// The package and versions that a dependency written as `npm:name@versions` stands for.
    pub fn alias(&self, name: &str) -> Option<&str> {
        self.fields["dependencies"][name].as_str()?.strip_prefix("npm:")
    }

    pub fn has_build_step(&self) -> bool {
        self.fields["scripts"]["build"].is_string()
    }

    /// What a CDN serves for the package's name alone.
    pub fn script(&self) -> String {
        relative(self.first(&["jsdelivr", "unpkg", "browser", "main"]).unwrap_or("index.js"))
    }

    /// The file that `import` or `require` of `name/subpath` means. It may lack its ending.
    pub fn module(&self, subpath: &str, is_required: bool) -> String {
        let (conditions, fields) = match is_required {
            // The bundle of a package that is otherwise all modules is the only part of it that can be required.
            true if subpath.is_empty() && self.fields["type"] == "module" => return self.script(),
            true => (REQUIRING, &["browser", "main"][..]),
            false => (IMPORTING, &["module", "jsnext:main", "browser", "main"][..]),
        };
        let plain = || if subpath.is_empty() { self.first(fields).unwrap_or("index.js") } else { subpath };
        relative(&self.exported(subpath, conditions).unwrap_or_else(|| plain().to_owned()))
    }

    /// Whether its `browser` field says to do without a module of Node's.
    pub fn omits(&self, name: &str) -> bool {
        self.fields["browser"][name] == false
    }

    fn exported(&self, subpath: &str, conditions: &[&str]) -> Option<String> {
        let exports = self.exports.as_ref()?;
        let paths = match exports {
            Target::Choices(paths) if paths.iter().any(|(key, _)| key.starts_with('.')) => paths,
            _ => return chosen(exports, conditions).filter(|_| subpath.is_empty()).map(str::to_owned),
        };
        let wanted = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
        if let Some((_, target)) = paths.iter().find(|(path, _)| *path == wanted) {
            return chosen(target, conditions).map(str::to_owned);
        }
        let patterns = paths.iter().filter_map(|(pattern, target)| {
            let (before, after) = pattern.split_once('*')?;
            Some((before.len(), wanted.strip_prefix(before)?.strip_suffix(after)?, target))
        });
        let (_, starred, target) = patterns.max_by_key(|(length, ..)| *length)?;
        Some(chosen(target, conditions)?.replace('*', starred))
    }

    fn first(&self, fields: &[&str]) -> Option<&str> {
        fields.iter().find_map(|field| self.fields[field].as_str().filter(|text| !text.is_empty()))
    }
}

fn chosen<'a>(target: &'a Target, conditions: &[&str]) -> Option<&'a str> {
    match target {
        Target::Path(path) => Some(path),
        Target::Fallbacks(targets) => targets.iter().find_map(|target| chosen(target, conditions)),
        Target::Choices(choices) => {
            let mut met = choices.iter().filter(|(condition, _)| conditions.contains(&condition.as_str()));
            met.find_map(|(_, target)| chosen(target, conditions))
        }
        Target::Nothing(_) => None,
    }
}

/// The first condition that is met counts, and JSON's own maps are sorted.
fn in_order<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<(String, Target)>, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, Target)>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    input.deserialize_map(Entries)
}

fn relative(path: &str) -> String {
    path.trim_start_matches("./").trim_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exports_give_the_first_condition_met_and_the_longest_pattern() {
        let text = br#"{"main": "./old.js", "exports": {
            ".": {"node": "./n.js", "import": {"types": "./a.ts", "default": "./a.mjs"}, "require": "./a.cjs", "browser": "./b.js"},
            "./*": "./src/*", "./addons/*.js": ["./examples/*.js"], "./private": null}}"#;
        let manifest = Manifest::parse(text, "package.json").unwrap();
        let found = ["", "b.js", "addons/c/d.js"].map(|subpath| manifest.module(subpath, false));
        assert_eq!(found, ["a.mjs", "src/b.js", "examples/c/d.js"]);
        assert_eq!((manifest.module("", true), manifest.script()), ("a.cjs".into(), "old.js".into()));
    }
}
