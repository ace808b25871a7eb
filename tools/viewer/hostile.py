"""A memory that has markup in every field that the viewer shows."""

from datetime import UTC, datetime

from .home import Home, Transcript

# Nothing answers there, and the tests stop every request for it in the browser.
ELSEWHERE = "http://elsewhere.invalid"
# It has no slash and is short, so that it can be a name or a headline.
TAG = "\"'><img src=x onerror=ran=1 class=planted>"
MARKUP = f"""\
{TAG} </template></pre></textarea></title><script class=planted>ran=1</script>

<style class=planted>@import "{ELSEWHERE}/s";</style><iframe class=planted src="{ELSEWHERE}"></iframe>

<meta http-equiv=refresh content="0;{ELSEWHERE}"><svg class=planted onload=ran=1>

![picture]({ELSEWHERE}/i.png) [script](javascript:ran=1) [data](data:text/html,x) <javascript:ran=1>
[web]({ELSEWHERE}/"onmouseover="ran=1)

```planted" onclick="ran=1
code
```"""


def fill(home: Home) -> None:
    project = f"/home/me/{TAG}"
    talk = Transcript(home, project, datetime(2026, 3, 1, tzinfo=UTC), TAG)
    talk.model = TAG
    talk.asks(MARKUP).fails(MARKUP, MARKUP).edits(TAG, MARKUP, f"{MARKUP}\n{TAG}")
    talk.calls(TAG, {TAG: MARKUP}, MARKUP)
    talk.calls("TodoWrite", {"todos": [{"content": MARKUP, "status": "pending"}]}, MARKUP)
    talk.says(MARKUP)
    home.run("import")

    for revision, value in enumerate([TAG, MARKUP]):
        options = [f"--source={TAG}", f"--project={project}", f"--expect={revision}"]
        home.run("fact", "set", TAG, value, *options)
    texts = dict.fromkeys(["hypothesis", "measure", "falsifier", "apparatus", "why_now"], MARKUP)
    home.note("start", "study", description=TAG)
    home.note("ask", "study", question=MARKUP, headline=TAG)
    home.note("hypothesis", "study", headline=TAG, **texts)
    home.note("result", "study", result=MARKUP, headline=TAG, verdict="FALSIFIED")
    home.note("postscript", "study", label="A1", text=MARKUP, headline=TAG)
    texts = dict.fromkeys(["invocation", "observed", "needed"], MARKUP)
    home.note("blocked", "study", owner="rig", attempt="none", **texts)
    home.note("answer", "study", answer=MARKUP, headline=TAG)
