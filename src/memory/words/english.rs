//! What search knows of English. Words here are in lower case.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::list::WordList;

/// These words open a question.
static QUESTION_WORDS: WordList = WordList::new(
    "what when where which who whom whose why how did do does is are was were has have had can could \
    would should will",
);

/// These words carry no topic.
static STOP_WORDS: WordList = WordList::new(
    "a an the this that these those there here i me my mine myself we us our ours you your yours he him \
    his she her hers it its they them their theirs am be been being doing done having shall may might must of in on at \
    to for from by with about as into onto over under up down out off and or but if then than so because while nor not \
    no any some all each both other such own same too very just also only ever again s t d m ll re ve don didn doesn \
    isn wasn aren weren",
);

/// These words occur in requests of every kind, so sharing them does not relate two requests.
static EVERYDAY_WORDS: WordList = WordList::new(
    "yes yeah yep ok okay sure thank thanks please hello hi hey continue proceed carry go ahead \
    stop wait good great fine nice right wrong look see show tell give get make take put let try use need want like \
    know think say ask help work start begin keep find explain describe summarize write read add remove change update \
    fix create check run do finish now next last first new old more less most much many one two three few thing way \
    time day today yesterday week month year back still already before after earlier later sound seem short long \
    simple small big best better well really maybe something anything everything code file function line test problem \
    issue question answer example idea step project remind remember recall decide choose pick talk discuss mention \
    happen mean between through without every another commit push others else bug error fail \
    refactor implement review clean improve comment name suggest suggestion opinion advice thought tackle follow",
);

/// These words belong to the routine of any project, so sharing them does not relate two requests.
static ROUTINE_WORDS: WordList = WordList::new(
    "branch pull merge rebase squash stage stash amend diff revert undo redo edit draft main master \
    conflict message latest build lint linter format output debug summary option second once left tidy",
);

/// A request that begins with one of these words is an order.
static ORDER_WORDS: WordList = WordList::new(
    "please let lets add allow apply build bump change check clean close commit continue convert copy \
    create delete deploy disable document draw drop enable expose extend extract fix format generate give go help hide \
    implement improve install keep make merge migrate move open port proceed publish pull push put read rebase \
    refactor release remove rename replace resolve revert review rewrite run set show simplify sort split start stop \
    support switch test translate try turn undo update upgrade use write",
);

/// A question or a request with one of these words is about the past.
static PAST_WORDS: WordList = WordList::new(
    "did was were had earlier previously ago yesterday remember recall remind decided agreed happened",
);

/// A passage with one of these states a cause or a decision.
const CAUSE_PHRASES: [&str; 19] = [
    "because",
    "root cause",
    "the cause",
    "caused",
    "due to",
    "the problem",
    "the issue",
    "the bug",
    "the fix",
    "the reason",
    "turns out",
    "which means",
    "that's why",
    "so that",
    "instead",
    "rather than",
    "decided",
    "decision",
    "trade-off",
];

/// The stemmer cannot reduce these forms. Each entry is a plain form, a colon and its other forms.
const IRREGULAR: &str = "begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught \
    child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen \
    feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten \
    give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices \
    keep:kept know:knew,known lead:led lose:lost make:made mean:meant meet:met pay:paid person:people \
    rebuild:rebuilt rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent \
    shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood \
    steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told think:thought throw:threw,thrown \
    understand:understood wake:woke wear:wore,worn win:won woman:women man:men write:wrote,written";

pub(crate) fn is_question_word(word: &str) -> bool {
    QUESTION_WORDS.contains(word)
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    QUESTION_WORDS.contains(word) || STOP_WORDS.contains(word)
}

pub(crate) fn is_order_word(word: &str) -> bool {
    ORDER_WORDS.contains(word)
}

pub(crate) fn is_past_word(word: &str) -> bool {
    PAST_WORDS.contains(word)
}

pub(crate) fn is_routine(word: &str) -> bool {
    ROUTINE_WORDS.contains(word.strip_suffix('s').unwrap_or(word))
}

/// Tells whether `text` is one sentence that says what the speaker is about to do.
pub(crate) fn only_announces(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let text = text.strip_prefix("now ").unwrap_or(&text);
    let is_one_sentence = !text.contains(". ") && !text.contains('\n');
    is_one_sentence
        && ["let me ", "let's ", "i'll "].iter().any(|opening| text.starts_with(opening))
}

/// Tells whether `text` seems to state a cause or a decision.
pub(crate) fn states_cause(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    CAUSE_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// Tells whether `word` is one of the everyday words, with or without a regular ending.
pub(crate) fn is_everyday(word: &str) -> bool {
    let word = plain_form(word);
    for ending in ["", "s", "es", "d", "ed", "ing"] {
        if word.strip_suffix(ending).is_some_and(|stem| EVERYDAY_WORDS.contains(stem)) {
            return true;
        }
    }
    // A final "e" is dropped before "ing", as in "making".
    word.strip_suffix("ing").is_some_and(|stem| EVERYDAY_WORDS.contains(&format!("{stem}e")))
}

/// Returns the plain form of an irregular verb or plural, and any other word as it is.
pub(super) fn plain_form(word: &str) -> &str {
    static PLAIN_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let mut plain_forms = HashMap::default();
        for (plain, forms) in IRREGULAR.split(' ').filter_map(|entry| entry.split_once(':')) {
            for form in forms.split(',') {
                plain_forms.insert(form, plain);
            }
        }
        plain_forms
    });
    PLAIN_FORMS.get(word).unwrap_or(&word)
}
