<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://rssd.dev/entry/1" name="harbour">
  <url>https://example.org/feed.xml</url>
  <title>The Harbour Log</title>
  <link>https://example.org/</link>
  <description>Tides &amp; weather</description>
  <language>en</language>
  <tag>sea</tag>
  <tag>local</tag>
  <identity>content</identity>
  <state>retired</state>
  <retired-at>2026-09-16T08:00:11Z</retired-at>
</feed>
