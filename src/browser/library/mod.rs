//! The libraries that pages take from CDNs or import by name: from npm's packages on this machine, or else from the
//! cache, which downloads fill.

mod address;
mod download;
mod installed;
#[cfg(test)]
mod mutants;
mod package;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use url::Url;

pub use address::{Address, NPM, Serving};
pub use download::Need;

use self::address::npm_url;
use self::download::{Downloads, Lack, downloadable};
use self::package::{Manifest, Package};
use super::shell_word;
use super::site::{Refusal, Resource};
use crate::host::paths::resolved;
use crate::host::{Files, Host, Shown};
use crate::{Error, Result};

/// Where cdnjs's files lie in npm's packages.
const BUILD_FOLDERS: [&str; 5] = ["", "dist/", "build/", "lib/", "lib/addons/"];

pub struct Libraries {
    /// The page's.
    folder: PathBuf,
    include: Vec<PathBuf>,
    files: Files,
    pub downloads: Downloads,
    /// The nearest `package.json` to the page.
    project: OnceLock<Option<Result<Manifest>>>,
    /// One of these is preferred to a second copy, which would not know the first one's classes.
    opened: Mutex<Vec<Arc<Package>>>,
}

impl Libraries {
    pub fn new(folder: &Path, include: &[PathBuf], host: &Host) -> Self {
        Self {
            folder: folder.to_owned(),
            include: include.to_owned(),
            files: host.files.clone(),
            downloads: Downloads::new(host),
            project: OnceLock::new(),
            opened: Mutex::default(),
        }
    }

    pub fn project(&self) -> Option<&Manifest> {
        self.nearest_manifest()?.as_ref().ok()
    }

    fn nearest_manifest(&self) -> Option<&Result<Manifest>> {
        let nearest = || installed::ancestors(&self.folder).find_map(|it| installed::manifest_in(&it, &self.files));
        self.project.get_or_init(nearest).as_ref()
    }

    /// Whether an address is a library's, whether or not that can be had.
    pub fn knows(url: &Url) -> bool {
        Address::of(url).is_some() || downloadable(url).is_some()
    }

    /// The one address of the file that `url` means, which may still lack its ending.
    pub fn locate(&self, url: &Url, need: Need) -> Result<Url, Refusal> {
        let Some(address) = Address::of(url).filter(|address| address.serving != Serving::Copies) else {
            return Ok(url.clone());
        };
        let package = self.open(&address, None, need)?;
        Ok(package.url(&match address.serving {
            Serving::Modules => package.manifest.module(&address.path, false),
            _ if address.path.is_empty() => package.manifest.script(),
            _ => address.path,
        }))
    }

    /// The same for a bare name such as `three/addons/x.js`, which the module at `importer` imports or requires.
    pub fn locate_bare(&self, mut address: Address, importer: &Url, is_required: bool) -> Result<Url, Refusal> {
        let from = self.package_at(importer);
        let manifest = from.as_deref().map(|package| &package.manifest).or_else(|| self.project());
        let alias = manifest.and_then(|manifest| Address::parse(manifest.alias(&address.package)?, address.serving));
        let is_pinned = !address.versions.is_empty();
        if let Some(alias) = alias {
            if self.find(&alias, from.as_deref()).is_none() {
                let start = from.as_ref().and_then(|package| package.folder.as_deref()).map(resolved);
                let start = start.as_ref().unwrap_or(&self.folder);
                let aliased = installed::aliased(start, &address.package, &alias.package, &self.files);
                aliased.transpose().map_err(Refusal::Missing)?.map(|package| self.keep(package));
            }
            address = Address { path: address.path, ..alias };
        } else if let Some(manifest) = manifest.filter(|_| !is_pinned) {
            let own = (from.is_some() && manifest.name() == address.package).then(|| manifest.version());
            address.versions = own.or(manifest.dependency(&address.package)).unwrap_or_default().to_owned();
        } else if let Some(Err(fault)) = self.nearest_manifest().filter(|_| !is_pinned)
            && self.find(&address, None).is_none()
        {
            // The latest version would be downloaded, whichever the page was written for.
            return Err(Refusal::Missing(
                fault.clone().hint(format!("it says which {} the page needs", address.package)),
            ));
        }
        // What is installed for a project is what its bundler takes, whatever its package.json has come to say.
        let is_projects = |_: &_| from.is_none() && !is_pinned;
        let own = installed::above(&self.folder, &address.package, &self.files).take_while(is_projects).flatten();
        let own = Vec::from_iter(own.map(|package| package.manifest.version().to_owned()));
        if !own.is_empty() && !own.iter().any(|version| address.allows(version)) {
            address.versions = own[0].clone();
        }
        let name = npm_url(&address.package, &address.versions, &address.path);
        let package = self.open(&address, from.as_deref(), Need::Vital(name.as_str().trim_end_matches('/')))?;
        Ok(package.url(&match address.serving {
            Serving::Modules => package.manifest.module(&address.path, is_required),
            _ => address.path,
        }))
    }

    /// The package that a located file belongs to.
    pub fn package_at(&self, url: &Url) -> Option<Arc<Package>> {
        self.opened().iter().find(|package| url.as_str().starts_with(package.url("").as_str())).cloned()
    }

    /// Of a package on this machine.
    pub fn installed_versions(&self, name: &str) -> Vec<String> {
        self.installed(name, None).flatten().map(|package| package.manifest.version().to_owned()).collect()
    }

    /// A located file. `None` if the library has no such file.
    pub fn read(&self, url: &Url, need: Need) -> Result<Option<Resource>, Refusal> {
        let mut url = url.clone();
        if let Some(address) = Address::of(&url) {
            let is_copy = address.serving == Serving::Copies;
            let package = if is_copy { self.find(&address, None) } else { Some(self.open(&address, None, need)?) };
            let folder = package.as_ref().and_then(|package| package.folder.as_ref());
            // CDNs minify what a package has not, and have kept builds that it has only minified.
            let (plain, minified) = (address.path.replace(".min.", "."), address.path.replace(".js", ".min.js"));
            let names = [&address.path, &plain].into_iter().chain(is_copy.then_some(&minified));
            let inner = &BUILD_FOLDERS[..if is_copy { BUILD_FOLDERS.len() } else { 1 }];
            let mut paths = names.flat_map(|name| inner.iter().map(move |inner| format!("{inner}{name}")));
            match folder.map(|folder| paths.find_map(|path| installed::file(folder, &path, &self.files))) {
                Some(Some(file)) => {
                    let bytes = self.files.read(&file).map_err(Refusal::Forbidden)?;
                    return Ok(Some(Resource { name: file.shown(), bytes }));
                }
                Some(None) if !is_copy => return Ok(None),
                _ if is_copy => {}
                _ => url.set_query(None),
            }
        }
        let bytes = self.downloads.get(&url, need).map_err(|lack| self.refusal(lack, Address::of(&url), None, need))?;
        Ok(bytes.map(|bytes| Resource { name: url.into(), bytes }))
    }

    fn open(&self, address: &Address, from: Option<&Package>, need: Need) -> Result<Arc<Package>, Refusal> {
        if let Some(package) = self.find(address, from) {
            return Ok(package);
        }
        let url = npm_url(&address.package, &address.versions, "package.json");
        let bytes =
            self.downloads.get(&url, need).map_err(|lack| self.refusal(lack, Some(address.clone()), from, need))?;
        let manifest = bytes.map(|bytes| Manifest::parse(&bytes, &url)).transpose().map_err(Refusal::Missing)?;
        let manifest = manifest.filter(|it| it.name() == address.package);
        let unknown = || Refusal::Missing(Error::failed(format!("the page needs {}, which npm lacks", address.spec())));
        Ok(self.keep(Package { manifest: manifest.ok_or_else(unknown)?, folder: None }))
    }

    /// Among those that are open or installed.
    fn find(&self, address: &Address, from: Option<&Package>) -> Option<Arc<Package>> {
        let fits = |package: &Package| {
            package.manifest.name() == address.package && address.allows(package.manifest.version())
        };
        let open = self.opened().iter().find(|package| fits(package)).cloned();
        open.or_else(|| Some(self.keep(self.installed(&address.package, from).flatten().find(fits)?)))
    }

    fn installed(&self, name: &str, from: Option<&Package>) -> impl Iterator<Item = Result<Package>> {
        let starts = from.and_then(|package| package.folder.as_deref()).map(resolved).into_iter();
        let above = starts
            .chain([self.folder.clone()])
            .flat_map(|folder| Vec::from_iter(installed::above(&folder, name, &self.files)));
        above.chain(self.include.iter().flat_map(|folder| installed::included(folder, name, &self.files)))
    }

    fn keep(&self, package: Package) -> Arc<Package> {
        let package = Arc::new(package);
        self.opened().push(package.clone());
        package
    }

    fn refusal(&self, lack: Lack, address: Option<Address>, from: Option<&Package>, need: Need) -> Refusal {
        let name = if let Need::Vital(name) = need { name } else { "a library" };
        let fault = address.as_ref().and_then(|address| self.installed(&address.package, from).find_map(Result::err));
        let mut error = match lack {
            Lack::Failed(error) => fault.iter().map(Error::message).fold(error, Error::hint),
            Lack::Consent => fault
                .map_or_else(
                    || Error::failed(format!("the page needs {name}, which is not on this machine")),
                    |fault| fault.hint(format!("the page needs {name}")),
                )
                .hint("pass --download to fetch it once, into the cache"),
        };
        let Some(address) = address else {
            return Refusal::Remote(
                error.hint(format!("a copy of your own will do: pass --map {}=FILE", shell_word(name))),
            );
        };
        error = error.hint(format!("a copy beside the page will do: npm install {}", shell_word(&address.spec())));
        if let Some(other) = self.installed_versions(&address.package).iter().find(|it| !address.allows(it)) {
            error = error.hint(format!("{} {other} is installed, but is not the version asked for", address.package));
        }
        Refusal::Remote(error)
    }

    fn opened(&self) -> MutexGuard<'_, Vec<Arc<Package>>> {
        self.opened.lock().expect("no panic while finding a package")
    }
}
