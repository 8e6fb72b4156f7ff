//! The names of General MIDI's programs.

use crate::refusal::{Result, refusal};
use crate::words;

/// Eight to a family, as the standard has them.
const NAMES: &str = "\
    acoustic grand piano,bright acoustic piano,electric grand piano,honky-tonk piano,electric piano 1,\
    electric piano 2,harpsichord,clavinet,\
    celesta,glockenspiel,music box,vibraphone,marimba,xylophone,tubular bells,dulcimer,\
    drawbar organ,percussive organ,rock organ,church organ,reed organ,accordion,harmonica,tango accordion,\
    nylon acoustic guitar,steel acoustic guitar,jazz electric guitar,clean electric guitar,muted electric guitar,\
    overdriven guitar,distortion guitar,guitar harmonics,\
    acoustic bass,finger electric bass,pick electric bass,fretless bass,slap bass 1,slap bass 2,synth bass 1,\
    synth bass 2,\
    violin,viola,cello,contrabass,tremolo strings,pizzicato strings,orchestral harp,timpani,\
    string ensemble 1,string ensemble 2,synth strings 1,synth strings 2,choir aahs,voice oohs,synth voice,\
    orchestra hit,\
    trumpet,trombone,tuba,muted trumpet,french horn,brass section,synth brass 1,synth brass 2,\
    soprano sax,alto sax,tenor sax,baritone sax,oboe,english horn,bassoon,clarinet,\
    piccolo,flute,recorder,pan flute,blown bottle,shakuhachi,whistle,ocarina,\
    square lead,sawtooth lead,calliope lead,chiff lead,charang lead,voice lead,fifths lead,bass and lead,\
    new age pad,warm pad,polysynth pad,choir pad,bowed pad,metallic pad,halo pad,sweep pad,\
    rain,soundtrack,crystal,atmosphere,brightness,goblins,echoes,sci-fi,\
    sitar,banjo,shamisen,koto,kalimba,bagpipe,fiddle,shanai,\
    tinkle bell,agogo,steel drums,woodblock,taiko drum,melodic tom,synth drum,reverse cymbal,\
    guitar fret noise,breath noise,seashore,bird tweet,telephone ring,helicopter,applause,gunshot";

/// What people say, where the first name with those words in it is not what they mean.
const USUALLY: [(&str, u8); 7] = [
    ("strings", 48),
    ("bass", 33),
    ("double bass", 43),
    ("upright bass", 32),
    ("rhodes", 4),
    ("pad", 89),
    ("electric piano", 4),
];

pub fn name(program: u8) -> &'static str {
    NAMES.split(',').nth(program.into()).unwrap_or_default()
}

/// Reads a name, some of its words, or a number from 1 to 128. The result counts from 0.
pub fn program(text: &str) -> Result<u8> {
    let typed = words::folded(&text.replace(['(', ')'], " ")).replace("saxophone", "sax");
    let has_words = |name: &str| typed.split(' ').all(|word| name.split(' ').any(|own| own.starts_with(word)));
    let find = |fits: &dyn Fn(&str) -> bool| NAMES.split(',').zip(0..).find(|(name, _)| fits(name)).map(|(_, n)| n);
    let found = match typed.parse::<u32>() {
        Ok(number) => number.checked_sub(1).and_then(|program| u8::try_from(program).ok()).filter(|&p| p < 128),
        Err(_) => (USUALLY.iter().find(|(name, _)| *name == typed).map(|(_, program)| *program))
            .or_else(|| find(&|name| name == typed))
            .or_else(|| find(&|name| name.split(' ').any(|word| word == typed)))
            .or_else(|| find(&has_words)),
    };
    found.ok_or_else(|| {
        let near = words::nearest(&typed, NAMES.split(',')).unwrap_or("cello");
        refusal!("General MIDI has no sound \"{}\"; write a name such as {near}, or 1 to 128", text.escape_debug())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sounds_are_found_as_people_name_them() {
        let typed = ["Piano", "harp", "horn", "Electric Bass (finger)", "tenor saxophone", "saw lead", "43", "gunshot"];
        assert_eq!(typed.map(|name| program(name).unwrap()), [0, 46, 60, 33, 66, 81, 42, 127]);
        assert!(program("flutte").unwrap_err().0.contains("such as flute") && program("0").is_err());
    }
}
