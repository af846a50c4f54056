//! Whatever an address or a `package.json` says, it leads only to a file of the package that it names.

use std::path::{Component, Path};

use fastrand::Rng;
use url::Url;

use super::address::{Address, Serving, npm_url};
use super::download::downloadable;
use super::package::{Manifest, Package};
use crate::testing::{damaged, try_seeds};

const ADDRESSES: [(&str, &str); 8] = [
    ("cdn.jsdelivr.net", "npm/p5@1.9.4/lib/p5.js"),
    ("cdn.jsdelivr.net", "npm/@scope/name@>=1.2.3-beta.4 <2 || 3.x/+esm"),
    ("unpkg.com", "three@^0.160.0/addons/a/B.js?module"),
    ("esm.sh", "v135/*three@~0.160&dev/src/A.js"),
    ("ga.jspm.io", "npm:regl@1.0.0 - 2.1/dist/regl.js"),
    ("cdnjs.cloudflare.com", "ajax/libs/three.js/r128/three.min.js"),
    ("code.jquery.com", "jquery-3.6.0.slim.min.js"),
    ("threejs.org", "examples/jsm/controls/A.js#part"),
];
const MANIFEST: &str = r#"{"name": "three", "version": "0.160.1-rc.2+5", "type": "module", "main": "./a.js",
    "browser": {"fs": false}, "dependencies": {"a": "^1.2.3 || <=0.4", "b": "npm:@c/d@~2"}, "exports": {
    ".": {"import": "./a.mjs", "require": ["./a.cjs"]}, "./addons/*.js": "./examples/*.js", "./src/*": "./src/*"}}"#;
const WORDS: &str = "%2F %2e%2e %5C %00 %40 %25 %23 %3F %ff %C3%A9 latest npm x * ^ ~ > < || - + C: null [] {} default \
    9007199254740991 18446744073709551615";

fn is_understood(rng: &mut Rng) -> bool {
    let (words, (host, path)) = (Vec::from_iter(WORDS.split_whitespace()), rng.choice(ADDRESSES).unwrap());
    let (path, manifest) = (damaged(path, &words, rng), damaged(MANIFEST, &words, rng));
    let url = Url::parse(&format!("https://{host}/{path}")).unwrap();
    assert!(downloadable(&url).is_none_or(|asked| asked.host_str() == Some(host)), "{url}");
    let Some(address) = Address::of(&url).or_else(|| Address::parse(&path, Serving::Modules)) else { return false };
    let names_package = |url: Url| Address::of(&url).is_some_and(|again| again.package == address.package);
    assert!(Path::new(&address.package).components().all(|part| matches!(part, Component::Normal(_))), "{url}");
    assert!(names_package(npm_url(&address.package, &address.versions, &address.path)), "{url}");
    address.allows("1.9.4");

    let Ok(manifest) = Manifest::parse(manifest.as_bytes(), "package.json") else { return true };
    address.allows(manifest.version());
    _ = (manifest.dependency("a"), manifest.alias("b").map(|alias| Address::parse(alias, Serving::Modules)));
    let package = Package { manifest, folder: None };
    for file in [package.manifest.script(), package.manifest.module(&address.path, rng.bool())] {
        assert!(package.url(&file).as_str().starts_with(package.url("").as_str().trim_end_matches('/')), "{file}");
    }
    true
}

#[test]
fn damaged_addresses_stay_within_their_package() {
    try_seeds(0..2_000, is_understood);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_addresses_stay_within_their_package() {
    try_seeds(2_000..3_000_000, is_understood);
}
