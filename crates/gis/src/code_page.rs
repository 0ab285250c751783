//! The encodings that a Shapefile can declare.

use encoding_rs::Encoding;
use yore::code_pages as dos;

#[derive(Clone, Copy)]
pub(super) enum CodePage {
    Web(&'static Encoding),
    Dos(&'static dyn yore::CodePage),
}

impl CodePage {
    fn numbered(number: u16) -> Option<CodePage> {
        Some(CodePage::Dos(match number {
            437 => &dos::CP437,
            737 => &dos::CP737,
            850 => &dos::CP850,
            852 => &dos::CP852,
            855 => &dos::CP855,
            857 => &dos::CP857,
            860 => &dos::CP860,
            861 => &dos::CP861,
            862 => &dos::CP862,
            863 => &dos::CP863,
            864 => &dos::CP864,
            865 => &dos::CP865,
            869 => &dos::CP869,
            _ => return codepage::to_encoding_no_replacement(number).map(CodePage::Web),
        }))
    }

    /// From a `.cpg` file: `UTF-8`, `Big5`, `CP850`, or as Esri writes them, `1252`, `ANSI 1251`, `OEM 866` and `88592`.
    pub fn labelled(label: &str) -> Option<CodePage> {
        let web = |label: &str| Encoding::for_label_no_replacement(label.as_bytes()).map(CodePage::Web);
        let digits: String = label.chars().filter(char::is_ascii_digit).collect();
        web(label).or_else(|| match digits.strip_prefix("8859") {
            Some(part) => web(&format!("iso-8859-{part}")),
            None => web(&label.replace([' ', '_'], "-")).or_else(|| CodePage::numbered(digits.parse().ok()?)),
        })
    }

    /// From the language driver in the header of a `.dbf` file, as GDAL reads it.
    pub fn of_driver(driver: u8) -> Option<CodePage> {
        CodePage::numbered(match driver {
            1 | 9 | 11 | 13 | 15 | 17 | 21 | 24 | 25 | 27 => 437,
            2 | 10 | 14 | 16 | 18 | 20 | 22 | 26 | 29 | 37 | 55 => 850,
            3 | 87..=89 => 1252,
            4 => 10000,
            8 | 23 | 102 => 865,
            19 | 123 => 932,
            28 | 108 => 863,
            31 | 34 | 35 | 64 | 100 | 135 => 852,
            36 => 860,
            38 | 101 => 866,
            77 | 122 => 936,
            78 | 121 => 949,
            79 | 120 => 950,
            80 | 124 => 874,
            103 => 861,
            106 | 134 => 737,
            107 | 136 => 857,
            125 => 1255,
            126 => 1256,
            150 => 10007,
            200 => 1250,
            201 => 1251,
            202 => 1254,
            203 => 1253,
            204 => 1257,
            240 => 65001,
            _ => return None,
        })
    }

    /// Nothing, if the bytes are not in this encoding. Where they `may_be_cut`, a last letter that is not whole is left off.
    pub fn decode(self, bytes: &[u8], may_be_cut: bool) -> Option<String> {
        match self {
            CodePage::Web(encoding) => {
                let mut decoder = encoding.new_decoder_without_bom_handling();
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len())?);
                let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, !may_be_cut);
                (result == encoding_rs::DecoderResult::InputEmpty).then_some(text)
            }
            CodePage::Dos(page) => page.decode(bytes).ok().map(String::from),
        }
    }
}
