//! A still, an animation or a video, as frames that can be asked for in any order.
//!
//! Frames are decoded forwards, on threads of their own. A short animation is kept whole. Of anything else only the
//! latest frames are, so it is quick only when asked in order: see [`Movie::is_streamed`].

use std::collections::VecDeque;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender};

use super::Recording;
use super::animation::Animation;
use super::schedule::Schedule;
use super::still::decode_shown;
use super::video::Video;
use crate::frame::{Image, Size, Sound};
use crate::host::staged::Spool;
use crate::host::{Files, Shown, kinds};
use crate::{Error, Result};

/// Of all of an animation's frames together: a minute of full HD at 30 a second, twice over.
const MOST_PIXELS: u64 = 1 << 33;
/// The most that is kept decoded: 256 MB.
const MOST_PIXELS_KEPT: usize = 1 << 26;
/// A crossfade reads in two places at once.
const MOST_READERS: usize = 2;
/// Past this many frames, starting ffmpeg again is quicker than reading on.
const LONGEST_SKIP: usize = 120;
/// A step back of up to this many frames means that it is being played backwards.
const LONGEST_STEP_BACK: usize = 16;

pub struct Movie {
    /// For messages.
    name: String,
    content: Content,
    /// The file that a video is read from, if it is ours.
    _spool: Option<Spool>,
}

enum Content {
    Still(Arc<Image>),
    Moving(Motion),
}

struct Motion {
    coded: Arc<Coded>,
    schedule: Schedule,
    /// Never held across a call of rayon's.
    playhead: Mutex<Playhead>,
}

enum Coded {
    Animation(Animation),
    Video(Video),
}

#[derive(Default)]
struct Playhead {
    /// Of the frames that are being read.
    size: Option<Size>,
    /// The one that was used last is last.
    readers: Vec<Reader>,
    /// The oldest first.
    kept: VecDeque<(usize, Arc<Image>)>,
    last_asked: usize,
}

struct Reader {
    frames: Receiver<Result<Image, String>>,
    next: usize,
    latest: Option<Arc<Image>>,
}

impl Movie {
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let name = path.shown();
        if !kinds::VIDEO.holds(path) {
            return Self::of_bytes(&files.read(path)?, name);
        }
        // Sites hand out GIFs named as videos.
        let (mut start, found) = (Vec::new(), files.admit(path)?);
        files.open(path)?.take(16).read_to_end(&mut start).map_err(|cause| Error::io("read", path, cause))?;
        if start.starts_with(b"GIF8") {
            return Self::of_bytes(&files.read(path)?, name);
        }
        let (video, schedule) = Video::open(&found, &|cause| Error::unreadable("video", &name, cause))?;
        Ok(Self::moving(Coded::Video(video), schedule, name))
    }

    /// A file that is in memory. A video is written out for ffmpeg.
    pub fn of_contents(bytes: &[u8], name: String) -> Result<Self> {
        if image::guess_format(bytes).is_ok() {
            return Self::of_bytes(bytes, name);
        }
        let spool = Spool::new().and_then(|spool| spool.fill(bytes).map(|()| spool));
        let spool = spool.map_err(Error::in_temp_folder)?;
        let (video, schedule) = Video::open(spool.path(), &|cause| Error::unreadable("video", &name, cause))?;
        Ok(Self { _spool: Some(spool), ..Self::moving(Coded::Video(video), schedule, name) })
    }

    /// Nothing for a still image, which is then not decoded.
    pub fn unless_still(path: &Path, files: &Files) -> Result<Option<Self>> {
        match () {
            () if kinds::VIDEO.holds(path) => Self::open(path, files).map(Some),
            () if kinds::ANIMATION.holds(path) => Self::if_animated(&files.read(path)?, &path.shown()),
            () => Ok(None),
        }
    }

    fn of_bytes(bytes: &[u8], name: String) -> Result<Self> {
        match Self::if_animated(bytes, &name)? {
            Some(movie) => Ok(movie),
            None => Ok(Self { content: Content::Still(decode_shown(bytes, &name)?.into()), name, _spool: None }),
        }
    }

    fn if_animated(bytes: &[u8], name: &str) -> Result<Option<Self>> {
        let refuse = |cause: String| Error::unreadable("image", name, cause);
        let Some(animation) = Animation::of(bytes).map_err(refuse)?.filter(|it| it.delays.len() > 1) else {
            return Ok(None);
        };
        let (schedule, size) = (Schedule::of_delays(&animation.delays), animation.size);
        if size.area() as u64 * schedule.frames() as u64 > MOST_PIXELS {
            return Err(refuse(format!(
                "its {} frames of {size} pass the limit of {MOST_PIXELS} pixels",
                schedule.frames()
            )));
        }
        Ok(Some(Self::moving(Coded::Animation(animation), schedule, name.to_owned())))
    }

    fn moving(coded: Coded, schedule: Schedule, name: String) -> Self {
        Self {
            name,
            content: Content::Moving(Motion { coded: coded.into(), schedule, playhead: Mutex::default() }),
            _spool: None,
        }
    }

    fn motion(&self) -> Option<&Motion> {
        match &self.content {
            Content::Moving(motion) if motion.schedule.frames() > 1 => Some(motion),
            _ => None,
        }
    }

    fn video(&self) -> Option<&Video> {
        match &self.content {
            Content::Moving(Motion { coded, .. }) if let Coded::Video(video) = &**coded => Some(video),
            _ => None,
        }
    }

    pub fn size(&self) -> Size {
        match &self.content {
            Content::Still(image) => image.size(),
            Content::Moving(motion) => motion.coded.size(),
        }
    }

    /// In seconds. A still has none.
    pub fn duration(&self) -> Option<f64> {
        self.motion().map(|motion| motion.schedule.duration())
    }

    /// The seconds from frame to frame, if that is always the same.
    pub fn interval(&self) -> Option<f64> {
        self.motion()?.schedule.interval()
    }

    /// Whether frames should be asked for one at a time, in order.
    pub fn is_streamed(&self) -> bool {
        self.motion().is_some_and(|motion| !motion.is_kept_whole())
    }

    /// Whether any of it is less than opaque. A video that has an alpha channel is taken at its word.
    pub fn shows_through(&self) -> Result<bool> {
        let telling = match self.motion().map(|motion| &*motion.coded) {
            Some(Coded::Video(video)) => return Ok(video.has_alpha),
            Some(Coded::Animation(animation)) if animation.may_open_holes => animation.delays.len(),
            _ => self.video().map_or(1, |video| usize::from(video.has_alpha)),
        };
        let mut has_holes = (0..telling).map(|index| self.frame(index).map(|frame| !frame.is_opaque()));
        has_holes.find(|found| found != &Ok(false)).unwrap_or(Ok(false))
    }

    /// The number of the frame that shows at this time, if it plays again and again from time 0.
    pub fn index_at(&self, seconds: f64) -> usize {
        self.motion().map_or(0, |motion| motion.schedule.frame_at(seconds))
    }

    /// Of the movie's size, with straight alpha.
    pub fn frame(&self, index: usize) -> Result<Arc<Image>> {
        self.frame_for(index, self.size())
    }

    /// The same, or shrunk to `enough` where that saves time. Keep to one size, as a change starts a video again.
    pub fn frame_for(&self, index: usize, enough: Size) -> Result<Arc<Image>> {
        let motion = match &self.content {
            Content::Still(image) => return Ok(image.clone()),
            Content::Moving(motion) => motion,
        };
        // ffmpeg would mix the colours of transparent pixels in.
        let (own, can_shrink) = (self.size(), self.video().is_some_and(|video| !video.has_alpha));
        let size = if can_shrink && enough.width <= own.width && enough.height <= own.height { enough } else { own };
        let refuse = |cause| Error::unreadable(motion.coded.kind(), &self.name, format!("at frame {index}, {cause}"));
        motion.frame(index, size).map_err(refuse)
    }

    /// What is heard of a video in these seconds.
    pub fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        let Some(video) = self.video().filter(|video| video.has_sound) else { return Ok(None) };
        Recording::through_ffmpeg(&video.path, self.name.clone())?.lasting(self.duration()).stretch(seconds).map(Some)
    }
}

impl Motion {
    fn is_kept_whole(&self) -> bool {
        matches!(&*self.coded, Coded::Animation(it) if it.size.area() * it.delays.len() <= MOST_PIXELS_KEPT)
    }

    fn frame(&self, index: usize, size: Size) -> Result<Arc<Image>, String> {
        let mut playhead = self.playhead.lock().unwrap_or_else(PoisonError::into_inner);
        if playhead.size != Some(size) {
            *playhead = Playhead { size: Some(size), ..Playhead::default() };
        }
        let Playhead { readers, kept, last_asked, .. } = &mut *playhead;
        let step_back = std::mem::replace(last_asked, index).saturating_sub(index);
        if let Some((_, frame)) = kept.iter().rev().find(|(number, _)| *number == index) {
            return Ok(frame.clone());
        }
        // Backwards, a stretch is decoded and kept for the frames that will be asked for next.
        let room = MOST_PIXELS_KEPT / size.area();
        let (first, most_kept) = match step_back {
            _ if self.is_kept_whole() => (0, usize::MAX),
            1..=LONGEST_STEP_BACK => (index.saturating_sub(room.min(LONGEST_SKIP) - 1), room),
            _ => (index, 2 * MOST_READERS),
        };
        let can_seek = matches!(*self.coded, Coded::Video(_));
        let serves = |reader: &Reader| reader.next <= index && (!can_seek || index - reader.next <= LONGEST_SKIP);
        let nearest = (0..readers.len()).filter(|&at| serves(&readers[at])).max_by_key(|&at| readers[at].next);
        let mut reader = match nearest {
            Some(at) => readers.remove(at),
            None => Reader::start(&self.coded, if can_seek { first } else { 0 }, size)?,
        };
        let frame = loop {
            let (number, frame) = (reader.next, reader.read(self.schedule.frames())?);
            kept.extend((number >= first).then(|| (number, frame.clone())));
            kept.drain(..kept.len().saturating_sub(most_kept));
            if number == index {
                break frame;
            }
        };
        readers.push(reader);
        readers.drain(..readers.len().saturating_sub(MOST_READERS));
        Ok(frame)
    }
}

impl Coded {
    fn kind(&self) -> &'static str {
        match self {
            Self::Animation(_) => "animation",
            Self::Video(_) => "video",
        }
    }

    fn size(&self) -> Size {
        match self {
            Self::Animation(animation) => animation.size,
            Self::Video(video) => video.size,
        }
    }

    /// Until the frames end, or nobody takes them.
    fn decode(&self, first: usize, size: Size, sender: &Sender<Result<Image, String>>) -> Result<(), String> {
        let send = |frame| sender.send(frame).ok();
        match self {
            Self::Animation(animation) => animation.frames_in_srgb()?.try_for_each(send),
            Self::Video(video) => video.frames(first, size)?.try_for_each(send),
        };
        Ok(())
    }
}

impl Reader {
    /// Its thread ends when it is dropped.
    fn start(coded: &Arc<Coded>, first: usize, size: Size) -> Result<Self, String> {
        let ((sender, frames), coded) = (crossbeam_channel::bounded(1), coded.clone());
        let decode = move || coded.decode(first, size, &sender).map_err(|cause| sender.send(Err(cause)).ok());
        std::thread::Builder::new().spawn(decode).map_err(|cause| cause.to_string())?;
        Ok(Self { frames, next: first, latest: None })
    }

    /// Of a movie of so many frames.
    fn read(&mut self, frames: usize) -> Result<Arc<Image>, String> {
        /// A video may have a few packets more than it has frames, and then its last frame stays.
        const MOST_MISSING: usize = 8;
        match self.frames.recv() {
            Ok(frame) => self.latest = Some(frame?.into()),
            Err(_) if self.next + MOST_MISSING + frames / 16 < frames => self.latest = None,
            Err(_) => {}
        }
        self.next += 1;
        self.latest.clone().ok_or_else(|| "its frames end too soon".to_owned())
    }
}
