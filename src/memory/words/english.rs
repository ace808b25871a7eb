//! What search knows of English. Words here are in lower case.

use std::sync::LazyLock;

use foldhash::HashMap;

/// They open a question.
const ASKING: &str = "what when where which who whom whose why how did do does is are was were has have had can could \
    would should will";

/// They carry no topic.
const STOP: &str = "a an the this that these those there here i me my mine myself we us our ours you your yours he him \
    his she her hers it its they them their theirs am be been being doing done having shall may might must of in on at \
    to for from by with about as into onto over under up down out off and or but if then than so because while nor not \
    no any some all each both other such own same too very just also only ever again s t d m ll re ve don didn doesn \
    isn wasn aren weren";

/// They occur in requests of every kind, so two requests that share them have nothing in common.
const EVERYDAY: &str = "yes yeah yep ok okay sure thank thanks please hello hi hey continue proceed carry go ahead \
    stop wait good great fine nice right wrong look see show tell give get make take put let try use need want like \
    know think say ask help work start begin keep find explain describe summarize write read add remove change update \
    fix create check run do finish now next last first new old more less most much many one two three few thing way \
    time day today yesterday week month year back still already before after earlier later sound seem short long \
    simple small big best better well really maybe something anything everything code file function line test problem \
    issue question answer example idea step project remind remember recall decide choose pick talk discuss mention \
    happen mean between through without every another commit push others else bug error fail \
    refactor implement review clean improve comment name suggest";

/// Forms that no ending tells, each after its plain form.
const IRREGULAR: &str = "begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught \
    child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen \
    feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten \
    give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices \
    keep:kept know:knew,known lead:led lose:lost make:made mean:meant meet:met pay:paid person:people \
    rebuild:rebuilt rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent \
    shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood \
    steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told think:thought throw:threw,thrown \
    understand:understood wake:woke wear:wore,worn win:won woman:women man:men write:wrote,written";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

pub(crate) fn is_question_word(word: &str) -> bool {
    lists(ASKING, word)
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    lists(ASKING, word) || lists(STOP, word)
}

pub(crate) fn is_everyday(word: &str) -> bool {
    let word = regular(word);
    let has_ending = |listed: &str| {
        let ending = word
            .strip_prefix(listed)
            .or_else(|| word.strip_prefix(listed.strip_suffix('e')?).filter(|it| *it == "ing"));
        matches!(ending, Some("" | "s" | "es" | "d" | "ed" | "ing"))
    };
    EVERYDAY.split(' ').any(has_ending)
}

/// The plain form of an irregular verb or plural; any other word as it is.
pub(super) fn regular(word: &str) -> &str {
    static PLAIN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let entries = IRREGULAR.split(' ').filter_map(|entry| entry.split_once(':'));
        entries.flat_map(|(plain, forms)| forms.split(',').map(move |form| (form, plain))).collect()
    });
    PLAIN.get(word).unwrap_or(&word)
}
