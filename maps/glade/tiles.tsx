<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="352" columns="16">
 <image source="tiles.png" width="256" height="352"/>
 <tile id="0" type="hero"><animation><frame tileid="0" duration="180"/><frame tileid="1" duration="180"/></animation></tile>
 <tile id="2" type="fox"><animation><frame tileid="2" duration="260"/><frame tileid="3" duration="260"/></animation></tile>
 <tile id="53"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="53" duration="300"/><frame tileid="54" duration="300"/><frame tileid="55" duration="300"/><frame tileid="56" duration="300"/></animation></tile>
 <tile id="54"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="55"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="56"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="57"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="57" duration="300"/><frame tileid="58" duration="300"/><frame tileid="59" duration="300"/><frame tileid="60" duration="300"/></animation></tile>
 <tile id="58"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="59"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="60"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="61"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="61" duration="300"/><frame tileid="62" duration="300"/><frame tileid="63" duration="300"/><frame tileid="64" duration="300"/></animation></tile>
 <tile id="62"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="63"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="64"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="65"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="65" duration="300"/><frame tileid="66" duration="300"/><frame tileid="67" duration="300"/><frame tileid="68" duration="300"/></animation></tile>
 <tile id="66"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="67"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="68"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="69"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="69" duration="300"/><frame tileid="70" duration="300"/><frame tileid="71" duration="300"/><frame tileid="72" duration="300"/></animation></tile>
 <tile id="70"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="71"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="72"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="73"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="73" duration="300"/><frame tileid="74" duration="300"/><frame tileid="75" duration="300"/><frame tileid="76" duration="300"/></animation></tile>
 <tile id="74"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="75"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="76"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="77"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="77" duration="300"/><frame tileid="78" duration="300"/><frame tileid="79" duration="300"/><frame tileid="80" duration="300"/></animation></tile>
 <tile id="78"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="79"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="80"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="81"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="81" duration="300"/><frame tileid="82" duration="300"/><frame tileid="83" duration="300"/><frame tileid="84" duration="300"/></animation></tile>
 <tile id="82"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="83"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="84"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="85"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="85" duration="300"/><frame tileid="86" duration="300"/><frame tileid="87" duration="300"/><frame tileid="88" duration="300"/></animation></tile>
 <tile id="86"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="87"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="88"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="89"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="89" duration="300"/><frame tileid="90" duration="300"/><frame tileid="91" duration="300"/><frame tileid="92" duration="300"/></animation></tile>
 <tile id="90"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="91"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="92"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="93"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="93" duration="300"/><frame tileid="94" duration="300"/><frame tileid="95" duration="300"/><frame tileid="96" duration="300"/></animation></tile>
 <tile id="94"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="95"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="96"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="97"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="97" duration="300"/><frame tileid="98" duration="300"/><frame tileid="99" duration="300"/><frame tileid="100" duration="300"/></animation></tile>
 <tile id="98"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="99"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="100"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="101"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="101" duration="300"/><frame tileid="102" duration="300"/><frame tileid="103" duration="300"/><frame tileid="104" duration="300"/></animation></tile>
 <tile id="102"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="103"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="104"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="105"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="105" duration="300"/><frame tileid="106" duration="300"/><frame tileid="107" duration="300"/><frame tileid="108" duration="300"/></animation></tile>
 <tile id="106"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="107"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="108"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="109"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="109" duration="300"/><frame tileid="110" duration="300"/><frame tileid="111" duration="300"/><frame tileid="112" duration="300"/></animation></tile>
 <tile id="110"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="111"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="112"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="116"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="116" duration="300"/><frame tileid="117" duration="300"/><frame tileid="118" duration="300"/><frame tileid="119" duration="300"/></animation></tile>
 <tile id="117"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="118"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="119"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="120"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="120" duration="300"/><frame tileid="121" duration="300"/><frame tileid="122" duration="300"/><frame tileid="123" duration="300"/></animation></tile>
 <tile id="121"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="122"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="123"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="124"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="124" duration="300"/><frame tileid="125" duration="300"/><frame tileid="126" duration="300"/><frame tileid="127" duration="300"/></animation></tile>
 <tile id="125"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="126"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="127"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="128"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="129"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="130"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="132"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="133"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="137"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="139"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="140"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="141"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="142"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="143"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="144"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="145"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="146"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="147"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="148"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="149"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="150"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="151"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="152"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="153"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="154"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="155"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="157"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="158"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="159"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="286"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="286" duration="160"/><frame tileid="287" duration="160"/><frame tileid="288" duration="160"/><frame tileid="289" duration="160"/></animation></tile>
 <tile id="287"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="288"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="289"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="290"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="291"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="292"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="293"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="294"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="295"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="296"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="297"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="298"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="299"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="300"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="301"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="302"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="303"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="304"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="305"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="306"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="307"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="309"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="310"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="311"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="312"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="313"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="314"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="315"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="322"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="328"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="329"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="335"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="337"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="338"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="339"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="340"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="341"><properties><property name="solid" type="bool" value="true"/></properties></tile>
</tileset>
