<!DOCTYPE PubmedArticleSet SYSTEM "https://dtd.example.org/pubmed.dtd"><PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
      <Journal><JournalIssue><Volume>3</Volume><Issue>2</Issue><PubDate><Year>2024</Year><Month>Dec</Month></PubDate></JournalIssue>
      <Title>Journal of Examples</Title></Journal>
      <ArticleTitle>CO<sub>2</sub> in <i>E. coli</i></ArticleTitle>
      <Pagination><MedlinePgn>10-19</MedlinePgn></Pagination>
      <Abstract><AbstractText Label="AIM">To see.</AbstractText>
      <AbstractText Label="RESULTS">p &lt; 0.05.</AbstractText></Abstract>
      <AuthorList><Author><LastName>Author</LastName><ForeName>A</ForeName></Author>
      <Author><CollectiveName>The Example Group</CollectiveName></Author></AuthorList>
      <Language>ger</Language><ArticleDate><Year>2022</Year><Month>08</Month><Day>05</Day></ArticleDate></Article><CommentsCorrectionsList><CommentsCorrections RefType="UpdateOf"><RefSource>bioRxiv. 2022. doi: 10.1101/000001.</RefSource></CommentsCorrections></CommentsCorrectionsList>
      </MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.5555/7</ArticleId>
      <ArticleId IdType="pmc">PMC12</ArticleId></ArticleIdList><ReferenceList><Reference><ArticleIdList>
      <ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
      </PubmedData></PubmedArticle><PubmedBookArticle><BookDocument><PMID>9</PMID>
  <Book><BookTitle>A Handbook</BookTitle><PubDate><Year>1993</Year></PubDate></Book>
  <ArticleTitle>A chapter</ArticleTitle></BookDocument></PubmedBookArticle></PubmedArticleSet>
