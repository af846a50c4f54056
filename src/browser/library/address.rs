//! Which file of which npm package an address or a bare import means.

use nodejs_semver::{Range, Version};
use percent_encoding::percent_decode_str;
use url::Url;

/// Serves every npm package as it was published. All addresses of one file become the one here, so that a module is
/// loaded once however it is reached.
pub const NPM: &str = "https://cdn.jsdelivr.net/npm";

/// cdnjs's and Google's names for libraries, where npm's differ.
const NPM_NAMES: &[(&str, &str)] = &[
    ("p5.js", "p5"),
    ("three.js", "three"),
    ("threejs", "three"),
    ("dat-gui", "dat.gui"),
    ("tween.js", "@tweenjs/tween.js"),
    ("lodash.js", "lodash"),
    ("underscore.js", "underscore"),
    ("paper.js", "paper"),
    ("cannon.js", "cannon"),
    ("Chart.js", "chart.js"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub package: String,
    /// As npm writes a range. Empty where any version will do.
    pub versions: String,
    /// Empty for the package's entry.
    pub path: String,
    pub serving: Serving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serving {
    /// The package's files as they are.
    Files,
    /// As a bundler sees it: by the package's `exports`, and with CommonJS turned into modules.
    Modules,
    /// The host has its own copies of the built files, in its own folders.
    Copies,
}

impl Address {
    pub fn of(url: &Url) -> Option<Self> {
        let path = percent_decode_str(url.path()).decode_utf8().ok()?;
        let path = path.strip_prefix('/')?;
        let files = |path: &str| match path.strip_suffix("/+esm") {
            Some(path) => Self::parse(path, Serving::Modules),
            None if url.query() == Some("module") => Self::parse(path, Serving::Modules),
            None => Self::parse(path, Serving::Files),
        };
        match url.host_str()? {
            "cdn.jsdelivr.net" | "fastly.jsdelivr.net" => files(path.strip_prefix("npm/")?),
            "unpkg.com" | "www.unpkg.com" | "npmcdn.com" => files(path),
            "esm.sh" | "esm.run" | "cdn.skypack.dev" | "jspm.dev" | "ga.jspm.io" => {
                // esm.sh may name its own build first, and takes `*` before a name and options after an `&`.
                let is_build = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
                let path = path.split_once('/').filter(|(first, _)| is_build(first)).map_or(path, |(_, rest)| rest);
                let mut address =
                    Self::parse(path.trim_start_matches("npm:").trim_start_matches('*'), Serving::Modules)?;
                address.versions.truncate(address.versions.find('&').unwrap_or(usize::MAX));
                Some(address)
            }
            "cdnjs.cloudflare.com" | "ajax.googleapis.com" => {
                let (name, rest) = path.strip_prefix("ajax/libs/")?.split_once('/')?;
                let (version, file) = rest.split_once('/')?;
                let name = NPM_NAMES.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, npm)| npm);
                // Release 128 of three.js, or r128, is 0.128 on npm.
                let release = version.trim_start_matches('r').parse::<u32>().ok();
                let version = release.map_or(version.to_owned(), |release| format!("0.{release}"));
                Self::parse(&format!("{name}@{version}/{file}"), Serving::Copies)
            }
            "code.jquery.com" => {
                let name = path.strip_prefix("jquery-")?;
                let (version, ending) = name.split_at(name.find(|letter: char| letter.is_alphabetic())?);
                Self::parse(&format!("jquery@{}/jquery.{ending}", version.trim_end_matches('.')), Serving::Copies)
            }
            "threejs.org" if path.starts_with("build/") || path.starts_with("examples/jsm/") => {
                Self::parse(&format!("three/{path}"), Serving::Files)
            }
            _ => None,
        }
    }

    /// `name`, `@scope/name`, and either with `@versions` or `/path` after it.
    pub fn parse(text: &str, serving: Serving) -> Option<Self> {
        let mut slashes = text.match_indices('/').map(|(at, _)| at);
        let (head, path) = text.split_at(slashes.nth(text.starts_with('@').into()).unwrap_or(text.len()));
        let (package, versions) = head.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((head, ""));
        let is_name = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter))
        };
        let is_valid = match package.strip_prefix('@') {
            Some(scoped) => scoped.split_once('/').is_some_and(|(scope, name)| is_name(scope) && is_name(name)),
            None => is_name(package),
        };
        let versions = if ["latest", "*"].contains(&versions) { "" } else { versions };
        let path = path.trim_matches('/').to_owned();
        is_valid.then(|| Self { package: package.into(), versions: versions.into(), path, serving })
    }

    /// A tag other than `latest` is known only to the host, so no copy on this machine fits it.
    pub fn allows(&self, version: &str) -> bool {
        let fits = || Some(Range::parse(&self.versions).ok()?.satisfies(&Version::parse(version).ok()?));
        self.versions.is_empty() || fits().unwrap_or(false)
    }

    /// As `npm install` takes it.
    pub fn spec(&self) -> String {
        if self.versions.is_empty() { self.package.clone() } else { format!("{}@{}", self.package, self.versions) }
    }
}

pub fn npm_url(package: &str, versions: &str, path: &str) -> Url {
    let head = format!("{package}@{}", if versions.is_empty() { "latest" } else { versions });
    let mut url = Url::parse(NPM).expect("a valid address");
    url.path_segments_mut().expect("it has a path").extend(head.split('/').chain(path.split('/')));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hosts_addresses_name_their_npm_package() {
        for (url, spec, path, serving) in [
            ("https://cdn.jsdelivr.net/npm/p5@1.9.4/lib/p5.js", "p5@1.9.4", "lib/p5.js", Serving::Files),
            ("https://cdn.jsdelivr.net/npm/lil-gui@0.19/+esm", "lil-gui@0.19", "", Serving::Modules),
            (
                "http://unpkg.com/@tweenjs/tween.js@%5E23/dist/a.js",
                "@tweenjs/tween.js@^23",
                "dist/a.js",
                Serving::Files,
            ),
            ("https://unpkg.com/three@latest?module", "three", "", Serving::Modules),
            ("https://esm.sh/v135/*three@0.160.0&dev/addons/A.js", "three@0.160.0", "addons/A.js", Serving::Modules),
            ("https://ga.jspm.io/npm:regl@2.1.0/dist/regl.js", "regl@2.1.0", "dist/regl.js", Serving::Modules),
            (
                "https://cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.js",
                "three@0.128",
                "three.js",
                Serving::Copies,
            ),
            ("https://code.jquery.com/jquery-3.6.0.slim.min.js", "jquery@3.6.0", "jquery.slim.min.js", Serving::Copies),
        ] {
            let address = Address::of(&url.parse().unwrap()).unwrap();
            assert_eq!((&*address.spec(), &*address.path, address.serving), (spec, path, serving), "{url}");
        }
    }

    #[test]
    fn a_name_is_never_a_path() {
        for text in ["../up", "@scope/../up", ".hidden", "C:\\x", "@scope", "", "node:fs", "@/utils"] {
            assert_eq!(Address::parse(text, Serving::Modules), None, "{text}");
        }
    }

    #[test]
    fn versions_are_npms_ranges() {
        let allows = |spec, version| Address::parse(spec, Serving::Files).unwrap().allows(version);
        assert!(allows("p5@1", "1.11.3") && allows("p5", "2.0.0") && allows("three@v0.160.0", "0.160.0"));
        assert!(!allows("p5@1.9.0", "1.9.1") && !allows("three@^0.160.0", "0.161.0") && !allows("p5@beta", "2.0.0"));
    }
}
