//! The document and its styles. The tree lives in `js/`, where the collector frees what a page drops; Rust parses.

mod css;
mod items;
mod markup;
mod selectors;

pub use markup::{declared_encoding, script_sources};

use self::markup::DocumentParser;
use super::script::{Part, Reply, modules};

pub const PART: Part = Part {
    modules: modules!("dom":
        "attributes.js" "audio.js" "backdrop.js" "box-kinds.js" "boxes.js" "canvas.js" "console.js" "content.js"
        "css.js" "custom.js" "document.js" "effects.js" "element.js" "elements.js" "event-kinds.js" "events.js"
        "files.js" "flow.js" "forms.js" "geometry.js" "globals.js" "image-element.js" "images.js" "intl.js" "items.js"
        "lists.js" "markup.js" "media-queries.js" "memory.js" "messages.js" "network.js" "nodes.js" "observers.js"
        "parsers.js" "places.js" "ranges.js" "scripts.js" "selectors.js" "serialise.js" "sheets.js" "shorthands.js"
        "stage.js" "streams.js" "style.js" "surroundings.js" "tables.js" "tags.js" "tree.js" "typesetting.js" "urls.js"
        "values.js" "window.js"
    ),
    services: &[
        ("createParser", |call| Ok(Reply::cell(DocumentParser::new(&call.tab.html)))),
        ("defineParser", |call| Ok(call.members(0)?.define_methods(markup::METHODS)?.into())),
        ("parseHtml", markup::parse_html),
        ("parseXml", markup::parse_xml),
        ("parseSheet", |call| Ok(css::sheet(&call.text(0)).to_string().into())),
        ("parseBlock", |call| Ok(css::block(&call.text(0)).to_string().into())),
        ("parseSelectors", |call| Ok(css::selectors(&call.text(0)).to_string().into())),
        ("parseValue", |call| Ok(css::value(&call.text(0)).to_string().into())),
        ("arrange", |call| Ok(Reply::from_iter(items::arrange(&call.text(0))))),
    ],
};
