<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords><record><header><identifier>oai:arXiv.org:2611.00001</identifier>
      <datestamp>2026-12-01</datestamp><setSpec>cs:cs:AI</setSpec><setSpec>physics:hep-th</setSpec></header>
      <metadata><dc xmlns="http://purl.org/dc/elements/1.1/"><title>Tides</title>
      <creator>Author, A.</creator><creator>The Example Collaboration</creator>
      <description>  When $a&lt;b$ and
      $i&lt;p&gt;j$.</description><description>9 pages</description>
      <date>2026-11-27</date><date>2026-11-30</date>
      <identifier>https://arxiv.org/abs/2611.00001</identifier><identifier>J. Ex. 1 (2026)</identifier>
      <identifier>doi:10.5555/2611.00001</identifier></dc></metadata></record><record><header><identifier>oai:arXiv.org:2611.00002</identifier>
      <datestamp>2026-12-01</datestamp><setSpec>cs:cs:AI</setSpec><setSpec>physics:hep-th</setSpec></header>
      <metadata><dc xmlns="http://purl.org/dc/elements/1.1/"><title>Tide pools</title>
      <creator>Author, A.</creator><creator>The Example Collaboration</creator>
      <description>  When $a&lt;b$ and
      $i&lt;p&gt;j$.</description><description>9 pages</description>
      <date>2026-11-27</date><date>2026-11-30</date>
      <identifier>https://arxiv.org/abs/2611.00002</identifier><identifier>J. Ex. 1 (2026)</identifier>
      <identifier>doi:10.5555/2611.00002</identifier></dc></metadata></record><resumptionToken></resumptionToken></ListRecords></OAI-PMH>
