//! Whether a file that is in an output's way is an earlier export.
//!
//! A preset may be someone else's, and a page or a shader finds some of its inputs only while it runs. So a preset
//! replaces only what fragreel wrote. Text and raw frames have no header and can only look like ours, which in another
//! job's folder is not enough.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::{Clip, Destination, Format, gif, is_our_png, jpeg, stream, video, webp};
use crate::host::kinds::ends_in;
use crate::host::{Files, Shown};
use crate::{Error, Result};

/// Enough to tell a format by.
const START: u64 = 4096;
/// Enough for the index of any MP4 that we write, and for a GIF's first frame in all but the largest.
const HEAD: u64 = 32 << 20;

pub fn refuse_to_replace_others(destination: &Destination, clip: &Clip, is_guest: bool, files: &Files) -> Result<()> {
    for path in destination.files(clip.timeline.frames).into_iter().skip(clip.part.start).take(clip.part.len()) {
        let Some(start) = files.peek(&path, START).filter(|start| !start.is_empty()) else { continue };
        let obstacle = Obstacle { path: &path, start: &start, files };
        let what = match destination.format() {
            format if !obstacle.is_of(format) => "of another format",
            format if !obstacle.is_ours(format, clip, is_guest) => "not known to be fragreel's own",
            _ => continue,
        };
        return Err(Error::usage(format!("the preset's output would replace {}, which is {what}", path.shown()))
            .hint("choose another output, or delete that file if it is not needed"));
    }
    Ok(())
}

/// A file in an output's way.
struct Obstacle<'a> {
    path: &'a Path,
    start: &'a [u8],
    files: &'a Files,
}

impl Obstacle<'_> {
    fn is_of(&self, format: Format) -> bool {
        let start = self.start;
        match format {
            Format::Png | Format::Sequence | Format::Sheet | Format::Apng => start.starts_with(b"\x89PNG"),
            Format::Gif => start.starts_with(b"GIF8"),
            Format::Jpeg => start.starts_with(b"\xff\xd8\xff"),
            Format::Webp => start.get(8..12) == Some(b"WEBP"),
            Format::Mov => start.get(4..12) == Some(b"ftypqt  "),
            Format::Mp4 => start.get(4..8) == Some(b"ftyp"),
            Format::Webm => start.starts_with(b"\x1a\x45\xdf\xa3"),
            Format::Cast => start.starts_with(b"{") && has(start, b"\"version\""),
            Format::Txt => ends_in(self.path, &["txt", "text", "ans", "ansi", "asc", "ascii", "nfo"]),
            Format::Raw => ends_in(self.path, &["raw", "rgba"]),
        }
    }

    fn is_ours(&self, format: Format, clip: &Clip, is_guest: bool) -> bool {
        let (start, read) = (self.start, |bytes| self.files.peek(self.path, bytes).unwrap_or_default());
        let has_our_track = || has(start, video::TRACK_NAME.as_bytes());
        match format {
            Format::Png | Format::Sequence | Format::Sheet | Format::Apng => is_our_png(start),
            Format::Gif => has(start, gif::COMMENT) || is_unnamed_gif(&read(HEAD)),
            Format::Jpeg => jpeg::is_ours(start),
            Format::Webp => webp::is_ours(&read(Files::MAX_BYTES)),
            Format::Mov => has_our_track(),
            Format::Mp4 => has_our_track() || is_unnamed_mp4(&read(HEAD)),
            Format::Webm => has_our_track() || is_unnamed_webm(start),
            Format::Cast => stream::is_our_cast(start),
            Format::Txt => !is_guest && is_like_our_text(&read(HEAD), clip),
            Format::Raw => {
                !is_guest && self.files.stamp(self.path).is_some_and(|(bytes, _)| is_like_raw(start, bytes, clip))
            }
        }
    }
}

fn has(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

/// Version 0.1 named neither its GIFs nor its videos. Its GIFs keep the first entry of every table for "no change",
/// which no other program is known to.
fn is_unnamed_gif(head: &[u8]) -> bool {
    let check = || {
        let &[flags, background, aspect] = head.get(10..)?.first_chunk()?;
        let mut file = ::gif::Decoder::new(head).ok()?;
        let is_our_screen = flags >> 4 == 8 | flags & 7 && [background, aspect] == [0; 2];
        (is_our_screen && file.global_palette()?.starts_with(&[0; 3])).then_some(())?;
        let first = file.read_next_frame().ok()??;
        let spares_first_entry = first.transparent.map_or_else(|| !first.buffer.contains(&0), |index| index == 0);
        let is_timed = first.delay > 0 && first.dispose != ::gif::DisposalMethod::Any;
        (spares_first_entry && is_timed && first.palette.is_none()).then_some(())?;
        Some(file.next_frame_info().ok()?.is_none_or(|second| second.transparent == Some(0)))
    };
    check().unwrap_or(false)
}

/// From x264 at our quick settings, with its index first, no sound, and no word of the tool that made it.
fn is_unnamed_mp4(head: &[u8]) -> bool {
    memchr::memmem::find(head, b"mdat").is_some_and(|samples| {
        let (index, settings) = (&head[..samples], &head[samples..head.len().min(samples + START as usize)]);
        has(index, b"VideoHandler") && !has(index, b"\xa9too") && !has(index, b"soun") && has(settings, b" subme=2 ")
    })
}

/// VP9 with no sound, from an ffmpeg that was told to leave its version out.
fn is_unnamed_webm(start: &[u8]) -> bool {
    has(start, b"\x4d\x80\x84Lavf") && has(start, b"V_VP9") && !has(start, b"A_OPUS") && !has(start, b"A_VORBIS")
}

/// Several frames, colours, a frame of this clip's grid, or a picture rather than words.
fn is_like_our_text(head: &[u8], clip: &Clip) -> bool {
    let text = String::from_utf8_lossy(head);
    let fits_grid = clip.grid.is_some_and(|grid| {
        text.lines().count() == grid.height as usize && text.lines().all(|line| line.width() <= grid.width as usize)
    });
    let (words, marks): (String, String) =
        text.chars().filter(|symbol| !symbol.is_whitespace()).partition(|symbol| symbol.is_alphanumeric());
    let is_picture = words.chars().count() <= marks.chars().count() / 2;
    text.contains(stream::FRAME_BREAK)
        || text.contains("\x1b[0m\n")
        || (text.ends_with('\n') && (fits_grid || is_picture))
}

/// Whole frames of this clip, or whole pixels whose alpha could be this clip's.
fn is_like_raw(start: &[u8], bytes: u64, clip: &Clip) -> bool {
    let is_possible = |pixel: &[u8; 4]| pixel[3] == u8::MAX || (clip.transparent && (pixel[3] > 0 || *pixel == [0; 4]));
    bytes.is_multiple_of(4 * clip.size.area() as u64)
        || (bytes.is_multiple_of(4) && start.as_chunks().0.iter().all(is_possible))
}
