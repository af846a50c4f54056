//! The page's own files, and those that it borrows from its repository, by their addresses on a site.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Purpose, Refusal, Resource};
use crate::host::paths::{folder_of, is_hidden, located, repository_of, resolved, with_slashes};
use crate::host::{Files, Reach, Shown, kinds};
use crate::{Error, Result};

const ORIGIN: &str = "http://localhost";
/// A folder itself, and those whose files a bundler serves as if they lay in it.
const SERVED: [&str; 3] = ["", "public", "static"];

#[derive(Clone)]
pub struct Local {
    pub page: Url,
    /// The page as the user named it.
    page_path: PathBuf,
    folder: PathBuf,
    root: PathBuf,
    /// The root, or the repository around it. Its own name begins every address, so that a path that climbs out of it
    /// is noticed.
    top: PathBuf,
    /// What any page may read, by where it lies. The job's own gate may allow less.
    bounds: Files,
    files: Files,
}

impl Local {
    pub fn new(page: &Path, root: Option<&Path>, files: &Files) -> Result<Self> {
        real(&files.admit(page)?)?;
        let folder = real(folder_of(page))?;
        let root = root.map_or(Ok(folder.clone()), real)?;
        if !folder.starts_with(&root) {
            return Err(Error::usage(format!("{} is not inside --root {}", page.shown(), root.shown())));
        }
        let repository = repository_of(&folder).filter(|_| files.borrows());
        let bounds =
            Files::within(&Reach { home: root.clone(), borrows_around: repository.clone(), ..Reach::default() });
        let top = repository.filter(|repository| root.starts_with(repository)).unwrap_or_else(|| root.clone());
        let address = address_in(&top, &folder.join(page.file_name().unwrap_or_default()));
        Ok(Self { page: address, page_path: page.to_owned(), folder, root, top, bounds, files: files.clone() })
    }

    /// The page itself may have any name, but may not be a link to elsewhere.
    pub fn read_page(&self) -> Result<Resource> {
        let name = self.page_path.shown();
        if self.page_path.is_symlink() {
            self.admit(&resolved(&self.page_path), Purpose::Data, &name)?;
        }
        Ok(Resource { name, bytes: self.files.read(&self.page_path)? })
    }

    /// The address of the file that `url` means, if there is one to be read.
    ///
    /// `/` and `../` stop at the folder that the author served, which may be the root or any from the page's to the
    /// top. A site that is published in a folder has that folder's name before its paths.
    pub fn find(&self, url: &Url, purpose: Purpose) -> Option<Url> {
        let is_there =
            |path: &PathBuf| self.admit(path, purpose, "").is_ok() && self.files.exists(&self.as_reached(path));
        let named = self.path_of(url);
        if named.as_ref().is_some_and(is_there) {
            return Some(url.clone());
        }
        let (tail, skips) = match &named {
            Some(path) => (self.climb_to(path).1, 0..1),
            None => (decode_path(url.path())?, 0..usize::MAX),
        };
        let has_climbed = named.is_none_or(|path| !path.starts_with(&self.folder));
        let above = self.folder.ancestors().take_while(|folder| folder.starts_with(&self.top));
        let folders = [&*self.root].into_iter().chain(above).flat_map(|folder| SERVED.map(|inner| (folder, inner)));
        let folders = Vec::from_iter(folders.filter(|(_, inner)| has_climbed || !inner.is_empty()));
        // A name alone is too little to go by.
        let tails = skips.map(|skipped| PathBuf::from_iter(tail.iter().skip(skipped)));
        let tails = tails.enumerate().take_while(|(skipped, rest)| *skipped == 0 || rest.iter().count() > 1);
        let places = |(_, tail)| folders.iter().map(move |(folder, inner)| located(&folder.join(inner).join(&tail)));
        let mut found = address_in(&self.top, &tails.take(MOST_SKIPPED + 1).flat_map(places).find(is_there)?);
        found.set_query(url.query());
        Some(found)
    }

    /// `shown` is how the page wrote the address.
    pub fn read(&self, url: &Url, shown: &str, purpose: Purpose) -> Result<Resource, Refusal> {
        let from_root = || Some(self.root.join(decode_path(url.path())?)).filter(|_| shown.starts_with('/'));
        let path = self.path_of(url).or_else(from_root).ok_or_else(|| Refusal::Forbidden(self.outside(shown)))?;
        self.admit(&path, purpose, shown).map_err(Refusal::Forbidden)?;
        let (reached, name) = (self.as_reached(&path), self.name_of(&path));
        self.files.admit(&reached).map_err(Refusal::Forbidden)?;
        if !self.files.exists(&reached) {
            let why = if path.exists() { "is not a file" } else { "does not exist" };
            let error = Error::failed(format!("the page needs {name}, which {why}"));
            let hint = shown
                .starts_with('/')
                .then(|| format!("it asks for {shown}: if its site begins in a folder above, pass that as --root"));
            return Err(Refusal::Missing(hint.into_iter().fold(error, Error::hint)));
        }
        Ok(Resource { name, bytes: self.files.read(&reached).map_err(Refusal::Forbidden)? })
    }

    /// Once a path is an address, one that climbed past the top looks like one that began with `/`.
    pub fn refuse_climb(&self, url: &Url, shown: &str) -> Result<()> {
        if url.origin() == self.page.origin() && self.path_of(url).is_none() {
            Err(self.outside(shown))
        } else {
            Ok(())
        }
    }

    fn path_of(&self, url: &Url) -> Option<PathBuf> {
        let path = decode_path(url.path()).filter(|_| url.origin() == self.page.origin())?;
        Some(located(&self.top.join(path.strip_prefix(name_of_top(&self.top)).ok()?)))
    }

    /// Says the same whether or not the file exists.
    fn admit(&self, path: &Path, purpose: Purpose, shown: &str) -> Result<()> {
        let real = resolved(path);
        let is_lent = || self.bounds.admit(&real).is_ok() && purpose.may_borrow(&real);
        let inside = |path: &Path| path.strip_prefix(&self.top).map(Path::to_owned).ok();
        let hidden = || Error::failed(format!("the page asks for {shown}, and may read no hidden file"));
        match (inside(path), inside(&real)) {
            (Some(_), Some(_)) if !real.starts_with(&self.root) && !is_lent() => Err(self.outside(shown)),
            (Some(name), Some(real)) if is_hidden(&name) || is_hidden(&real) => Err(hidden()),
            (Some(_), Some(_)) => Ok(()),
            _ => Err(self.outside(shown)),
        }
    }

    fn outside(&self, shown: &str) -> Error {
        Error::failed(format!("the page asks for {shown}, which is outside its root"))
            .hint(format!("its root is {}", self.name_of(&self.root)))
            .hint("if you trust it, pass --root with a folder that holds both the page and that file")
    }

    /// How many folders up from the page's the way to `path` goes, and the rest of the way.
    fn climb_to(&self, path: &Path) -> (usize, PathBuf) {
        let shared = self.folder.components().zip(path.components()).take_while(|(ours, its)| ours == its).count();
        (self.folder.components().count() - shared, path.components().skip(shared).collect())
    }

    /// From the page's own name, with links left in it. A batch records this, so that it looks at the right file after
    /// the folder has been copied or a link changed.
    fn as_reached(&self, path: &Path) -> PathBuf {
        let (climb, rest) = self.climb_to(path);
        let up = PathBuf::from_iter(std::iter::repeat_n(Component::ParentDir, climb));
        let reached = self.page_path.with_file_name("").join(up).join(rest);
        // Windows takes `..` by the name, and so may end elsewhere after a link.
        if resolved(&reached) == resolved(path) { reached } else { path.to_owned() }
    }

    /// Beside the page's name where it can be, and otherwise in full.
    fn name_of(&self, path: &Path) -> String {
        let folder = self.page_path.with_file_name("");
        let beside = path.strip_prefix(resolved(&folder)).ok().map(|inside| folder.join(inside));
        beside.filter(|name| name != Path::new("")).unwrap_or_else(|| path.to_owned()).shown()
    }
}

/// As in `/course/homework/dist/assets/index.js`.
const MOST_SKIPPED: usize = 3;

impl Purpose {
    /// A borrowed file's kind must suit its use, or any text could be run as a script for what the error says of it.
    fn may_borrow(self, path: &Path) -> bool {
        // Other JSON may hold someone's keys.
        let is_with_models = |folder: &Path| ["models", "meshes", "fonts"].iter().any(|name| folder.ends_with(name));
        match self {
            Self::Data if kinds::JSON.holds(path) => path.ancestors().take(3).any(is_with_models),
            Self::Script => kinds::SCRIPT.holds(path) || kinds::UNBUILT.holds(path),
            Self::Image | Self::Background => kinds::IMAGE.holds(path),
            Self::Style | Self::Data => kinds::is_asset(path),
        }
    }
}

fn name_of_top(top: &Path) -> &Path {
    Path::new(top.file_name().unwrap_or("site".as_ref()))
}

fn address_in(top: &Path, path: &Path) -> Url {
    let path = name_of_top(top).join(path.strip_prefix(top).expect("it lies below the top"));
    let mut url = Url::parse(ORIGIN).expect("a valid address");
    url.path_segments_mut().expect("it has a path").extend(path.iter().map(|part| part.to_string_lossy()));
    url
}

pub fn real(path: &Path) -> Result<PathBuf> {
    path.metadata().map(|_| resolved(path)).map_err(|cause| Error::io("read", path, cause))
}

/// `None` if an escape hides a separator, a drive or a `..`.
pub fn decode_path(encoded: &str) -> Option<PathBuf> {
    let path = with_slashes(Path::new(&*percent_decode_str(encoded.trim_start_matches('/')).decode_utf8_lossy()));
    path.components().all(|part| matches!(part, Component::Normal(_))).then_some(path)
}
