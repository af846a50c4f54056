//! The items of one flex container or grid, arranged by taffy. `js/items.js` measures their content.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Deserialize;
use taffy::{
    AvailableSpace, BoxSizing, Dimension, Display, GridAutoTracks, GridTemplateArea, GridTemplateAreas,
    GridTemplateTracks, LayoutInput, LengthPercentage, LengthPercentageAuto, Line, MaybeMath, MaybeResolve, Overflow,
    Point, Rect, Size, SizingMode, Style, TaffyTree, compute_leaf_layout,
};

/// Lengths are in pixels, and those that are not known are null.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    style: Properties,
    /// Of its content.
    size: [Option<f32>; 2],
    /// The least and the most.
    heights: [Option<f32>; 2],
    /// With no width, it is as narrow as it can be, and otherwise as wide as it would like.
    is_squeezed: bool,
    items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    style: Properties,
    /// Left, right, top and bottom, with null for `auto`. Text has none.
    margin: Option<[Option<f32>; 4]>,
    /// Padding and border together.
    frame: [Pixels; 4],
    /// The narrowest and the widest that its content can be.
    widths: [Pixels; 2],
    height: Pixels,
    aspect: Option<f32>,
    /// It is a canvas or its like.
    is_replaced: bool,
}

/// A length that is not finite comes as null, and counts as none.
#[derive(Clone, Copy, Default, Deserialize)]
struct Pixels(Option<f32>);

impl Pixels {
    fn get(self) -> f32 {
        self.0.unwrap_or(0.0)
    }
}

#[derive(Default, Deserialize)]
struct Properties(BTreeMap<String, String>);

impl Properties {
    /// As in a browser, a value that is not understood is left out.
    fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.0.get(name)?.parse().ok()
    }

    fn size<T: FromStr + Copy>(&self, [width, height]: [&str; 2], usual: T) -> Size<T> {
        Size { width: self.get(width).unwrap_or(usual), height: self.get(height).unwrap_or(usual) }
    }

    fn lines<T: FromStr + Default>(&self, track: &str) -> Line<T> {
        let [start, end] = ["start", "end"].map(|side| self.get(&format!("grid-{track}-{side}")).unwrap_or_default());
        Line { start, end }
    }
}

/// The container's width and height, and then each item's left, top, width and height, with its border.
pub fn arrange(json: &str) -> Vec<f32> {
    let container: Container = serde_json::from_str(json).expect("our own script wrote it");
    let mut tree = TaffyTree::<&Item>::new();
    tree.disable_rounding();
    let items = container.items.iter().map(|item| tree.new_leaf_with_context(item.style(), item));
    let items: Vec<_> = items.collect::<Result<_, _>>().expect("a leaf needs no other node");
    let root = tree.new_with_children(container.style(), &items).expect("they are in the tree");
    let width = if container.is_squeezed { AvailableSpace::MinContent } else { AvailableSpace::MaxContent };
    tree.compute_layout_with_measure(
        root,
        Size { width, height: AvailableSpace::MaxContent },
        |input, _, item, style| {
            compute_leaf_layout(
                input,
                style,
                |_, _| 0.0,
                |_, room| item.map_or(Size::ZERO, |item| item.measure(&input, style, room.width)),
            )
        },
    )
    .expect("it is in the tree");
    let laid = |node| tree.layout(node).expect("it is in the tree");
    let boxes =
        items.into_iter().map(laid).flat_map(|it| [it.location.x, it.location.y, it.size.width, it.size.height]);
    Vec::from_iter([laid(root).size.width, laid(root).size.height].into_iter().chain(boxes))
}

impl Container {
    fn style(&self) -> Style {
        let (style, usual) = (&self.style, Style::<String>::DEFAULT);
        let [rows, columns]: [GridTemplateTracks<String, _>; 2] =
            ["grid-template-rows", "grid-template-columns"].map(|name| style.get(name).unwrap_or_default());
        let implicit = |name| style.get::<GridAutoTracks>(name).unwrap_or_default().0;
        let [width, height] = self.size.map(|length| length.map_or(Dimension::auto(), Dimension::length));
        let [min_size, max_size] =
            self.heights.map(|height| Size { width: LengthPercentageAuto::auto(), height: length_or_auto(height) });
        let is_grid = style.0.get("display").is_some_and(|display| display.ends_with("grid"));
        Style {
            display: if is_grid { Display::Grid } else { Display::Flex },
            size: Size { width, height },
            min_size,
            max_size,
            gap: style.size(["column-gap", "row-gap"], LengthPercentage::length(0.0)),
            align_items: style.get("align-items").unwrap_or(usual.align_items),
            justify_items: style.get("justify-items").unwrap_or(usual.justify_items),
            align_content: style.get("align-content").unwrap_or(usual.align_content),
            justify_content: style.get("justify-content").unwrap_or(usual.justify_content),
            flex_direction: style.get("flex-direction").unwrap_or_default(),
            flex_wrap: style.get("flex-wrap").unwrap_or_default(),
            grid_template_rows: rows.tracks,
            grid_template_row_names: rows.line_names,
            grid_template_columns: columns.tracks,
            grid_template_column_names: columns.line_names,
            grid_template_areas: style.0.get("grid-template-areas").map(|rows| areas(rows)),
            grid_auto_rows: implicit("grid-auto-rows"),
            grid_auto_columns: implicit("grid-auto-columns"),
            grid_auto_flow: style.get("grid-auto-flow").unwrap_or_default(),
            ..usual
        }
    }
}

/// From a quoted string of names for each row.
fn areas(text: &str) -> GridTemplateAreas<String> {
    const MOST_TRACKS: u16 = 1000;
    let mut all = GridTemplateAreas { areas: Vec::new(), row_count: 0, column_count: 0 };
    for (row, names) in (1..=MOST_TRACKS).zip(text.split(['"', '\'']).skip(1).step_by(2)) {
        for (column, name) in (1..=MOST_TRACKS).zip(names.split_whitespace()) {
            (all.row_count, all.column_count) = (row, all.column_count.max(column));
            let (row_end, column_end, is_full) = (row + 1, column + 1, all.areas.len() == usize::from(MOST_TRACKS));
            match all.areas.iter_mut().find(|area| area.name == name) {
                Some(area) => (area.row_end, area.column_end) = (row_end, column_end.max(area.column_end)),
                None if name.starts_with('.') || is_full => {}
                None => all.areas.push(GridTemplateArea {
                    name: name.to_owned(),
                    row_start: row,
                    row_end,
                    column_start: column,
                    column_end,
                }),
            }
        }
    }
    all
}

impl Item {
    fn style(&self) -> Style {
        let style = &self.style;
        let is_clipped = style.0.get("overflow").is_some_and(|overflow| overflow != "visible");
        let size = style.size(["width", "height"], Dimension::auto());
        let overflow = if is_clipped { Overflow::Hidden } else { Overflow::Visible };
        Style {
            item_is_replaced: self.is_replaced,
            box_sizing: style.get("box-sizing").unwrap_or(BoxSizing::ContentBox),
            overflow: Point { x: overflow, y: overflow },
            size,
            min_size: style.size(["min-width", "min-height"], LengthPercentageAuto::auto()),
            max_size: style.size(["max-width", "max-height"], LengthPercentageAuto::auto()),
            aspect_ratio: self.aspect.filter(|_| !self.is_replaced && (size.width.is_auto() || size.height.is_auto())),
            margin: sides(self.margin.unwrap_or([Some(0.0); 4]).map(length_or_auto)),
            border: sides(self.frame.map(|side| LengthPercentage::length(side.get()))),
            align_self: style.get("align-self"),
            justify_self: style.get("justify-self"),
            flex_basis: style.get("flex-basis").unwrap_or(Dimension::auto()),
            flex_grow: style.get("flex-grow").unwrap_or(0.0),
            flex_shrink: style.get("flex-shrink").unwrap_or(1.0),
            grid_row: style.lines("row"),
            grid_column: style.lines("column"),
            ..Style::DEFAULT
        }
    }

    fn measure(&self, input: &LayoutInput, style: &Style, room: AvailableSpace) -> Size<f32> {
        let [narrowest, widest] = self.widths.map(Pixels::get);
        if let Some(aspect) = self.aspect.filter(|_| self.is_replaced) {
            return self.in_proportion(aspect, input, style);
        }
        let width = match room {
            AvailableSpace::MinContent => narrowest,
            AvailableSpace::MaxContent => widest,
            AvailableSpace::Definite(width) => width.min(widest).max(narrowest),
        };
        Size { width, height: self.height.get() }
    }

    /// A canvas's proportions are those of its content, where taffy's own would take in its border.
    fn in_proportion(&self, aspect: f32, input: &LayoutInput, style: &Style) -> Size<f32> {
        let frame = sides(self.frame.map(Pixels::get)).sum_axes();
        let included = if style.box_sizing == BoxSizing::BorderBox { frame } else { Size::ZERO };
        let stated = |size: Size<Option<f32>>| match input.sizing_mode {
            SizingMode::InherentSize => size.maybe_sub(included),
            SizingMode::ContentSize => Size::NONE,
        };
        let [least, most] =
            [style.min_size, style.max_size].map(|size| stated(size.maybe_resolve(input.parent_size, |_, _| 0.0)));
        let given = stated(style.size.maybe_resolve(input.parent_size, |_, _| 0.0)).maybe_clamp(least, most);
        let known = input.known_dimensions.maybe_sub(frame).or(given);
        let natural = (self.widths[1].get() / aspect).maybe_clamp(least.height, most.height);
        let width =
            known.width.unwrap_or((known.height.unwrap_or(natural) * aspect).maybe_clamp(least.width, most.width));
        Size { width, height: known.height.unwrap_or(width / aspect) }
    }
}

fn length_or_auto(length: Option<f32>) -> LengthPercentageAuto {
    length.map_or(LengthPercentageAuto::auto(), LengthPercentageAuto::length)
}

fn sides<T>([left, right, top, bottom]: [T; 4]) -> Rect<T> {
    Rect { left, right, top, bottom }
}
