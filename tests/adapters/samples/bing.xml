<rss><channel><title>Bing</title><link>https://www.bing.com/</link><item><title>Tides</title><link>https://site0.example/</link>
        <description>Use a &lt;div&gt;</description>
        <pubDate>周日, 27 9月 2026 20:23:00 GMT</pubDate></item><item><title>潮汐</title><link>https://site1.example/</link>
        <description>Use a &lt;div&gt;</description>
        <pubDate>周日, 27 9月 2026 20:23:00 GMT</pubDate></item></channel></rss>
