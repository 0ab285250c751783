//! How a layer is drawn, written as the QML that QGIS 3.22 and later read from a GeoPackage.

use quick_xml::escape::escape;
use rusqlite::{Connection, params};

/// Colours are `#rrggbb` or `#aarrggbb`, sizes are in millimetres, and filters are QGIS expressions.
pub struct Style {
    pub rules: Vec<Rule>,
    pub label: Option<Labels>,
}

pub struct Labels {
    /// A feature for which it is null has no label.
    pub expression: String,
    pub colour: &'static str,
    /// Or else round a point.
    pub is_along_line: bool,
}

/// One entry of the legend.
pub struct Rule {
    pub title: &'static str,
    pub filter: String,
    pub symbol: Symbol,
    pub is_on: bool,
}

pub enum Symbol {
    Line { colour: &'static str, width: f64, is_dashed: bool, colour_by: Option<String> },
    Marker { shape: &'static str, colour: &'static str, outline: &'static str, size: f64 },
}

impl Rule {
    pub fn new(title: &'static str, filter: &str, symbol: Symbol) -> Rule {
        Rule { title, filter: filter.into(), symbol, is_on: true }
    }
}

fn options(pairs: &[(&str, &str)]) -> String {
    let option =
        |(name, value): &(&str, &str)| format!(r#"<Option name="{name}" type="QString" value="{}"/>"#, escape(*value));
    pairs.iter().map(option).collect()
}

/// Sets a line's colour feature by feature. Type 3 is a property that an expression gives.
fn colour_property(expression: &str) -> String {
    format!(
        r#"<data_defined_properties><Option type="Map">{}<Option name="properties" type="Map">
<Option name="outlineColor" type="Map"><Option name="active" type="bool" value="true"/>
<Option name="type" type="int" value="3"/>{}</Option></Option></Option></data_defined_properties>"#,
        options(&[("type", "collection")]),
        options(&[("expression", expression)])
    )
}

impl Symbol {
    /// Later symbols are drawn over earlier ones.
    fn qml(&self, number: usize) -> String {
        let (kind, class, own, more) = match self {
            Symbol::Line { colour, width, is_dashed, colour_by } => {
                let own = options(&[
                    ("line_color", colour),
                    ("line_width", &width.to_string()),
                    ("line_style", if *is_dashed { "dash" } else { "solid" }),
                    ("capstyle", "flat"),
                    ("joinstyle", "round"),
                ]);
                ("line", "SimpleLine", own, colour_by.as_deref().map(colour_property).unwrap_or_default())
            }
            Symbol::Marker { shape, colour, outline, size } => {
                let own = options(&[
                    ("name", shape),
                    ("color", colour),
                    ("outline_color", outline),
                    ("outline_width", &(size / 10.0).to_string()),
                    ("size", &size.to_string()),
                ]);
                ("marker", "SimpleMarker", own, String::new())
            }
        };
        format!(
            r#"<symbol name="{number}" type="{kind}" alpha="1"><layer class="{class}" enabled="1" pass="{number}">
<Option type="Map">{own}</Option>{more}</layer></symbol>
"#
        )
    }
}

/// Bold, with a white halo.
fn labelling(Labels { expression, colour, is_along_line }: &Labels) -> String {
    let placement = if *is_along_line { r#"placement="2" placementFlags="10""# } else { r#"placement="0" dist="3""# };
    format!(
        r#"<labeling type="simple"><settings>
<text-style fieldName="{}" isExpression="1" fontSize="9" fontSizeUnit="Point" fontWeight="75" textColor="{colour}" textOpacity="1">
<text-buffer bufferDraw="1" bufferSize="0.8" bufferSizeUnits="MM" bufferColor="255,255,255,255" bufferOpacity="1"/></text-style>
<placement {placement} distUnits="MM" priority="8"/><rendering drawLabels="1" obstacle="0"/></settings></labeling>
"#,
        escape(expression)
    )
}

impl Style {
    fn qml(&self) -> String {
        let (mut rules, mut symbols) = (String::new(), String::new());
        for (number, Rule { title, filter, symbol, is_on }) in self.rules.iter().enumerate() {
            let (title, filter, state) = (escape(*title), escape(filter), u8::from(*is_on));
            rules += &format!(
                r#"<rule key="rule-{number}" symbol="{number}" label="{title}" filter="{filter}" checkstate="{state}"/>"#
            );
            symbols += &symbol.qml(number);
        }
        let labels = self.label.as_ref().map(labelling);
        format!(
            r#"<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22.0" styleCategories="Symbology|Labeling" labelsEnabled="{}">
<renderer-v2 type="RuleRenderer"><rules key="root">{rules}</rules>
<symbols>{symbols}</symbols></renderer-v2>
{}</qgis>
"#,
            u8::from(labels.is_some()),
            labels.as_deref().unwrap_or_default()
        )
    }
}

/// Each is the default of the layer that it comes with, which is in the database already.
pub(super) fn add_styles(database: &Connection, styles: &[(&str, Style)]) -> rusqlite::Result<()> {
    if !styles.is_empty() {
        database.execute_batch(include_str!("style.sql"))?;
    }
    let insert = "INSERT INTO layer_styles SELECT NULL, '', '', table_name, column_name, table_name, ?2, '', 1, '', '', \
                  NULL, '2000-01-01T00:00:00.000Z' FROM gpkg_geometry_columns WHERE table_name = ?1";
    for (layer, style) in styles {
        database.execute(insert, params![layer, style.qml()])?;
    }
    Ok(())
}
