//! Images, sizes, colours and the timeline.
