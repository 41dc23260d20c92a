<?xml version="1.0" encoding="UTF-8"?>
<entry xmlns="https://rssd.dev/entry/1" id="sha256:9f2c" revision="2" first-seen="2026-09-15T21:14:02Z" updated="2026-09-16T08:00:11Z">
  <source hash="sha256:51aa" text-hash="sha256:77e0">
    <link>https://example.org/tides?port=4&amp;day=1</link>
    <feed name="harbour" title="The &quot;Harbour&quot; Log">https://example.org/feed.xml</feed>
    <guid basis="atom-id">tag:example.org,2026:tides</guid>
  </source>
  <title>"High" water &amp; Vec&lt;T&gt;</title>
  <author>Harbour Office</author>
  <author>Pilots' Guild</author>
  <published origin="clamped" claimed="2031-01-01T00:00:00Z">2026-09-15T21:14:02Z</published>
  <categories>
    <category>tides</category>
  </categories>
  <enclosure href="https://example.org/talk.mp3" type="audio/mpeg" length="1234"/>
  <enclosure href="https://example.org/chart"/>
  <content origin="feed:content" hash="sha256:bc16" degraded="true">
    <heading level="2">Today</heading>
    <paragraph><emphasis>See</emphasis> <link href="https://example.org/table">the <strong>table</strong></link>:<break/><strike>4</strike><sub>a</sub><sup>b</sup><code>c</code></paragraph>
    <paragraph><image src="https://example.org/a.png" alt="A curve" title="June"/></paragraph>
    <caption>One day</caption>
    <list ordered="true" start="0">
      <item>Ebb</item>
      <item>
        <paragraph>Flood</paragraph>
        <list>
          <item>Slack</item>
        </list>
      </item>
    </list>
    <quote>
      <code block="true" language="sh">tide \
	--port 4
</code>
    </quote>
    <table>
      <row>
        <cell header="true">Time</cell>
        <cell/>
      </row>
    </table>
    <separator/>
    <embed src="https://example.org/film"/>
  </content>
</entry>
