//! The 2D canvas. Calls are recorded as marks, which are painted only if a frame or the page looks at them.

mod blur;
mod color;
mod dividing;
pub mod effects;
mod filter;
mod fonts;
mod images;
mod paint;
mod path;
mod shapers;
mod shaping;
mod style;
mod text;

use std::cell::RefCell;
use std::mem::replace;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use tiny_skia::{BlendMode, Color, FillRule, IntSize, Mask, Path, PathBuilder, Pixmap, Rect, Shader, Transform};

pub use text::caption;

use self::filter::Filter;
use self::fonts::Fonts;
use self::paint::{Clip, Ink, Manner, Mark};
use self::path::{Outline, Pen, SEGMENTS};
use self::style::{Brush, Style};
use super::budget::Reservation;
use super::deferred::{Backlog, Deferred};
use super::identity::Identity;
use super::script::{Call, Fault, Members, Method, Outcome, Part, Reply, modules, size_at};
use super::surface::{Activity, Bitmap, Context, Picture, Surface};
use super::tab::Tab;
use crate::Result;
use crate::error::printable;
use crate::frame::{Rgba8, Size, zeroed};

pub struct Canvas2d {
    surface: Surface,
    /// What an erased pixel is.
    blank: Color,
    style: Style,
    saved: Vec<Style>,
    outline: Outline,
    fonts: Rc<RefCell<Fonts>>,
    /// What the marks lie on, unless that is blank.
    painted: Option<Painting>,
    marks: Vec<Mark>,
    mark_bytes: usize,
    memory: Reservation,
}

const METHODS: &[Method<Canvas2d>] = &[
    ("assign", |canvas, call| Ok(canvas.style.assign(call).is_some().into())),
    ("saveState", Canvas2d::save),
    ("restoreState", |canvas, _| Ok(canvas.saved.pop().map(|style| canvas.style = style).is_some().into())),
    ("resetState", |canvas, _| Ok(canvas.reset().into())),
    ("setDash", |canvas, call| {
        call.numbers(0)
            .map(|lengths| (canvas.style.dashes = lengths.iter().map(|&length| length as f32).collect()).into())
    }),
    ("getMatrix", |Canvas2d { style: Style { transform: t, .. }, .. }, _| {
        Ok(Reply::from_iter([t.sx, t.ky, t.kx, t.sy, t.tx, t.ty]))
    }),
    ("setMatrix", |canvas, call| canvas.set_transform(matrix(call, 0))),
    ("transform", |canvas, call| canvas.transform(matrix(call, 0))),
    ("translate", |canvas, call| canvas.transform(Transform::from_translate(call.float(0), call.float(1)))),
    ("scale", |canvas, call| canvas.transform(Transform::from_scale(call.float(0), call.float(1)))),
    ("rotate", |canvas, call| canvas.transform(rotation(call.number(0)))),
    ("beginPath", |canvas, _| Ok(canvas.outline.clear().into())),
    ("fill", |canvas, call| canvas.fill(canvas.chosen_path(call), fill_rule(call))),
    ("stroke", |canvas, call| canvas.stroke(canvas.chosen_path(call))),
    ("clip", Canvas2d::clip),
    ("isPointInPath", |canvas, call| Ok(holds_point(canvas.chosen_path(call), call).into())),
    ("isPointInStroke", |canvas, call| Ok(holds_point(canvas.stroked_path(call), call).into())),
    ("fillRect", Canvas2d::fill_rectangle),
    ("strokeRect", |canvas, call| {
        canvas.stroke(rectangle(call.floats(0)).and_then(|path| path.transform(canvas.style.transform)))
    }),
    ("clearRect", Canvas2d::clear_rectangle),
    ("fillLine", |canvas, call| canvas.write(call, true)),
    ("strokeLine", |canvas, call| canvas.write(call, false)),
    ("measure", |canvas, call| Ok(Reply::from_iter(canvas.style.font.measure(&call.text(0), &canvas.fonts.borrow())))),
    ("paintImage", Canvas2d::paint_image),
    ("readImage", Canvas2d::read_image),
    ("writeImage", Canvas2d::write_image),
];

pub const PART: Part = Part {
    modules: modules!("canvas2d": "canvas2d.js" "fonts.js" "globals.js"),
    services: &[
        ("create2d", |call| {
            Ok(Reply::cell(Canvas2d::new(
                call.tab,
                size_at(call, 0),
                call.flag(2),
                call.object(3).unwrap_or_default(),
            )?))
        }),
        ("createFonts", |_| Ok(Reply::cell(Fonts::default()))),
        ("defineFonts", |call| Ok(call.members(0)?.define_methods(fonts::METHODS)?.into())),
        ("definePattern", |call| Ok(call.members(0)?.define_methods(style::PATTERN_METHODS)?.into())),
        ("unreadStyles", |call| Ok(Reply::from_iter(call.tab.visit.site.libraries.downloads.passed_over()))),
        ("createPath", create_path),
        ("createGradient", style::create_gradient),
        ("createPattern", style::create_pattern),
        ("define2d", |call| Ok(define_context(&call.members(0)?)?.into())),
        ("definePath", |call| Ok(define_path(&call.members(0)?)?.into())),
        ("defineGradient", |call| Ok(call.members(0)?.define_methods(style::GRADIENT_METHODS)?.into())),
        ("parseColor", |call| {
            Ok(color::parse_color(&call.text(0)).map(|color| Reply::from_iter(color.to_rgba8().map(u32::from))).into())
        }),
    ],
};

fn define_context(target: &Members) -> Outcome<()> {
    define_segments(target, |canvas: &mut Canvas2d| Pen {
        outline: &mut canvas.outline,
        transform: canvas.style.transform,
    })?;
    target.define_methods(METHODS)
}

fn define_path(target: &Members) -> Outcome<()> {
    define_segments(target, |outline| Pen { outline, transform: Transform::identity() })?;
    target.define("append", |call| {
        let other = call.required::<RefCell<Outline>>(0, "a Path2D")?.try_borrow().ok().and_then(|other| other.path());
        let other = other.and_then(|path| path.transform(matrix(call, 1)));
        call.on_this(|outline: &mut Outline| Ok(other.map_or(Ok(()), |path| outline.add(&path))?.into()))
    })
}

fn define_segments<T: 'static>(target: &Members, pen: fn(&mut T) -> Pen<'_>) -> Outcome<()> {
    SEGMENTS
        .iter()
        .try_for_each(|segment| target.define(segment.0, move |call| call.on_this(|this| pen(this).run(segment, call))))
}

fn create_path(call: &Call) -> Outcome {
    let mut outline = Outline::new(call.tab.budget.nothing());
    Pen { outline: &mut outline, transform: Transform::identity() }.trace_svg(&call.text(0))?;
    Ok(Reply::cell(outline))
}

fn matrix(call: &Call, first: usize) -> Transform {
    let [a, b, c, d, e, f] = call.floats(first);
    Transform::from_row(a, b, c, d, e, f)
}

fn rotation(angle: f64) -> Transform {
    let (sine, cosine) = libm::sincos(angle);
    Transform::from_row(cosine as f32, sine as f32, -sine as f32, cosine as f32, 0.0, 0.0)
}

/// It is the last argument of the calls that take one.
fn fill_rule(call: &Call) -> FillRule {
    let last = call.count().checked_sub(1).filter(|&last| call.is_text(last));
    if last.is_some_and(|last| call.text(last) == "evenodd") { FillRule::EvenOdd } else { FillRule::Winding }
}

/// The point is the call's first two numbers.
fn holds_point(path: Option<Path>, call: &Call) -> bool {
    let [x, y] = call.floats(usize::from(call.native(0).is_some()));
    let mut pixel = Mask::new(1, 1).expect("not empty");
    if let Some(path) = path {
        pixel.fill_path(&path, fill_rule(call), false, Transform::from_translate(0.5 - x, 0.5 - y));
    }
    pixel.data()[0] > 0
}

fn rectangle([x, y, width, height]: [f32; 4]) -> Option<Path> {
    Rect::from_xywh(x + width.min(0.0), y + height.min(0.0), width.abs(), height.abs()).map(PathBuilder::from_rect)
}

impl Canvas2d {
    fn new(tab: &Tab, size: Size, has_alpha: bool, fonts: Rc<RefCell<Fonts>>) -> Result<Self> {
        let mut canvas = Self {
            surface: tab.new_surface(),
            blank: if has_alpha { Color::TRANSPARENT } else { Color::BLACK },
            style: Style::default(),
            saved: Vec::new(),
            outline: Outline::new(tab.budget.nothing()),
            fonts,
            painted: None,
            marks: Vec::new(),
            mark_bytes: 0,
            memory: tab.budget.nothing(),
        };
        canvas.resize(size)?;
        Ok(canvas)
    }

    fn reset(&mut self) {
        self.style = Style::default();
        self.saved.clear();
        self.outline.clear();
        self.erase(Activity::Untouched);
    }

    fn erase(&mut self, activity: Activity) {
        (self.painted, self.mark_bytes) = (None, 0);
        self.marks.clear();
        self.surface.touch(activity);
    }

    fn pay(&mut self) -> Result<()> {
        self.memory
            .resize(self.surface.resolution().area() * size_of::<Rgba8>() + self.saved.capacity() * size_of::<Style>())
    }

    fn save(&mut self, _: &Call) -> Outcome {
        self.saved.push(self.style.clone());
        Ok(self.pay()?.into())
    }

    fn set_transform(&mut self, transform: Transform) -> Outcome {
        if transform.is_finite() {
            self.style.transform = transform;
        }
        Ok(().into())
    }

    fn transform(&mut self, first: Transform) -> Outcome {
        self.set_transform(self.style.transform.pre_concat(first))
    }

    /// The `Path2D` that a call begins with, or else the current path, in the canvas's pixels.
    fn chosen_path(&self, call: &Call) -> Option<Path> {
        match call.object::<RefCell<Outline>>(0) {
            Some(outline) => outline.try_borrow().ok()?.path()?.transform(self.style.transform),
            None => self.outline.path(),
        }
    }

    fn write(&mut self, call: &Call, is_filled: bool) -> Outcome {
        let (text, anchor, widest) = (call.text(0), Vec2::from(call.floats(1)), call.float(3));
        let (fonts, transform) = (self.fonts.clone(), self.style.transform);
        if let Some(family) = fonts.borrow().lacking(&self.style.font.request) {
            let family = printable(&family.to_string());
            call.tab.visit.host.reporter.note(format!("the page brings no font {family}, so a built-in one is used"));
        }
        let outlines = self.style.font.trace(&text, &fonts.borrow(), anchor, widest, is_filled);
        if let Some(symbol) = outlines.missing.filter(|_| !replace(&mut fonts.borrow_mut().has_warned, true)) {
            call.tab.visit.host.reporter.warn(format!(
                "no font has U+{:04X}, which the page writes: bring one that does, with @font-face",
                u32::from(symbol)
            ));
        }
        for (path, mut color) in outlines.colored {
            color.apply_opacity(self.style.alpha);
            let shape = Some((path, Ink::Shader(Shader::SolidColor(color))));
            self.mark(shape, Manner::Fill(FillRule::Winding), transform, self.style.clip.clone())?;
        }
        let letters = outlines.letters.and_then(|path| path.transform(transform));
        if is_filled { self.fill(letters, FillRule::Winding) } else { self.stroke(letters) }
    }

    fn fill(&mut self, path: Option<Path>, rule: FillRule) -> Outcome {
        let ink = self.style.ink(&self.style.fill, self.style.transform);
        self.mark(path.zip(ink), Manner::Fill(rule), Transform::identity(), self.style.clip_for(&self.style.fill))
    }

    /// A line's width is transformed with it, so the path goes back to the coordinates that are current.
    fn stroke(&mut self, path: Option<Path>) -> Outcome {
        let path = path.and_then(|path| path.transform(self.style.transform.invert()?));
        let (ink, clip) =
            (self.style.ink(&self.style.stroke, Transform::identity()), self.style.clip_for(&self.style.stroke));
        self.mark(path.zip(ink), Manner::Stroke(self.style.dashed_line()), self.style.transform, clip)
    }

    fn mark(
        &mut self,
        shape: Option<(Path, Ink)>,
        manner: Manner,
        transform: Transform,
        clip: Option<Arc<Clip>>,
    ) -> Outcome {
        let Some((path, ink)) = shape else { return Ok(().into()) };
        let (blend, filters) = (self.style.blend, self.style.filters.clone());
        if filters.as_ref().is_some_and(|filters| filters.iter().any(|filter| matches!(filter, Filter::Elsewhere))) {
            return Err(Fault::unsupported("an SVG filter on a 2D canvas"));
        }
        let shadow = Some(self.style.shadow).filter(|shadow| shadow.shows());
        self.record(Mark { path, manner, ink, transform, blend, clip, shadow, filters }, Activity::Drawn)
    }

    fn record(&mut self, mark: Mark, activity: Activity) -> Outcome {
        self.surface.touch(activity);
        self.mark_bytes += mark.bytes();
        self.marks.push(mark);
        if self.mark_bytes > Backlog::MOST_BYTES {
            self.seal()?;
        }
        Ok(().into())
    }

    /// Whether a rectangle hides all that was there, if it is opaque.
    fn covers_all(&self, path: &Path) -> bool {
        let Style { transform, clip, .. } = &self.style;
        let Size { width, height } = self.surface.size;
        let covers = |area: Rect| {
            area.left() <= 0.0 && area.top() <= 0.0 && area.right() >= width as f32 && area.bottom() >= height as f32
        };
        clip.is_none() && !transform.has_skew() && path.bounds().transform(*transform).is_some_and(covers)
    }

    fn fill_rectangle(&mut self, call: &Call) -> Outcome {
        let Some(path) = rectangle(call.floats(0)) else { return Ok(().into()) };
        let Brush::Color(solid) = self.style.fill else {
            return self.fill(path.transform(self.style.transform), FillRule::Winding);
        };
        let color = solid.for_rectangle(self.style.alpha);
        if color.is_opaque()
            && self.style.blend == BlendMode::SourceOver
            && self.style.filters.is_none()
            && self.covers_all(&path)
        {
            self.erase(Activity::Drawn);
        }
        let shape = path.transform(self.style.transform).zip(Some(Ink::Shader(Shader::SolidColor(color))));
        self.mark(shape, Manner::Fill(FillRule::Winding), Transform::identity(), self.style.clip.clone())
    }

    fn clear_rectangle(&mut self, call: &Call) -> Outcome {
        let Some(path) = rectangle(call.floats(0)) else { return Ok(().into()) };
        if self.covers_all(&path) {
            return Ok(self.erase(Activity::Cleared).into());
        }
        let (ink, transform, clip) =
            (Ink::Shader(Shader::SolidColor(self.blank)), self.style.transform, self.style.clip.clone());
        self.record(Mark::replacing(path, ink, transform, clip), Activity::Cleared)
    }

    fn clip(&mut self, call: &Call) -> Outcome {
        /// Each is painted anew for every mark's mask.
        const DEEPEST: u32 = 4096;
        let nowhere = || rectangle([-2.0, -2.0, 1.0, 1.0]).expect("a rectangle");
        let (path, outer) = (self.chosen_path(call).unwrap_or_else(nowhere), self.style.clip.clone());
        // Pages clip to the same shape on every frame, without restoring.
        if outer.as_ref().is_some_and(|outer| outer.path == path) {
            return Ok(().into());
        }
        let depth = outer.as_ref().map_or(1, |outer| outer.depth + 1);
        if depth > DEEPEST {
            return Err(Fault::unsupported(format!("more than {DEEPEST} clips at once")));
        }
        self.style.clip = Some(Arc::new(Clip { path, rule: fill_rule(call), outer, depth }));
        Ok(().into())
    }

    /// The area that stroking the chosen path would paint.
    fn stroked_path(&self, call: &Call) -> Option<Path> {
        let path = self.chosen_path(call)?.transform(self.style.transform.invert()?)?;
        path.stroke(&self.style.line, 1.0)?.transform(self.style.transform)
    }

    /// Makes the marks so far part of what is painted.
    fn seal(&mut self) -> Result<Painting> {
        if let Some(painted) = self.painted.as_ref().filter(|_| self.marks.is_empty()) {
            return Ok(painted.clone());
        }
        let (under, marks) = (self.painted.take(), std::mem::take(&mut self.marks));
        let images = marks.iter().filter_map(Mark::image).map(Bitmap::backlog);
        let backlog = images.chain(under.as_ref().map(Painting::backlog)).fold(Backlog::default(), Backlog::max);
        let (size, scale, blank) = (self.surface.resolution(), self.surface.scale(), self.blank);
        let pixmap = Deferred::new(backlog.then(std::mem::take(&mut self.mark_bytes)), move || {
            let (mut pixmap, marks) = match (paint::last_cover(&marks, size, scale)?, under) {
                (Some((cover, later)), _) => (cover.to_owned(), later),
                (None, Some(under)) => (Arc::unwrap_or_clone(under.pixmap.into_value()?), &marks[..]),
                (None, None) => {
                    let mut pixmap = IntSize::from_wh(size.width, size.height)
                        .and_then(|sides| Pixmap::from_vec(zeroed(4 * size.area()), sides))
                        .expect("the size was checked");
                    if blank.is_opaque() {
                        pixmap.fill(blank);
                    }
                    (pixmap, &marks[..])
                }
            };
            paint::paint(&mut pixmap, marks, scale)?;
            Ok(Arc::new(pixmap))
        })?;
        Ok(self.painted.insert(Painting { size, identity: Identity::unique(), pixmap }).clone())
    }
}

impl Context for Canvas2d {
    fn surface(&mut self) -> &mut Surface {
        &mut self.surface
    }

    fn resize(&mut self, size: Size) -> Result<()> {
        self.surface.resize(size)?;
        self.reset();
        self.pay()
    }

    fn picture(&mut self) -> Result<Arc<dyn Picture>> {
        Ok(Arc::new(self.seal()?))
    }
}

#[derive(Clone)]
struct Painting {
    size: Size,
    identity: Identity,
    pixmap: Deferred<Arc<Pixmap>>,
}

impl Picture for Painting {
    fn size(&self) -> Size {
        self.size
    }

    fn identity(&self) -> Identity {
        self.identity
    }

    fn backlog(&self) -> Backlog {
        self.pixmap.backlog()
    }

    fn paint(&self, out: &mut [Rgba8]) -> Result<()> {
        out.as_flattened_mut().copy_from_slice(self.pixmap.get()?.data());
        Ok(())
    }
}
