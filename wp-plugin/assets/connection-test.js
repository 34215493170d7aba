/**
 * The connection test. It asks the site as an agent would, and the site judges the answers.
 */
( () => {
	const button = document.querySelector( '[data-test]' );
	const { login, url, probe, test, mcp, discovery } = button.dataset;
	const NOTICES = { good: 'success', recommended: 'warning', critical: 'error' };

	/**
	 * Splits a response into WordPress's JSON and any stray output ahead of it. `json` is undefined if there is none.
	 */
	async function read( response ) {
		const text = new TextDecoder( 'utf-8', { ignoreBOM: true } ).decode( await response.arrayBuffer() );
		const start = Math.max( 0, text.search( /\[?\{"/ ) );
		try {
			return { stray: text.slice( 0, start ), json: JSON.parse( text.slice( start ) ) };
		} catch {
			return { page: text };
		}
	}

	function describe( { status, headers }, page ) {
		return { status, server: headers.get( 'Server' ), challenge: headers.get( 'WWW-Authenticate' ), page: shorten( page ) };
	}

	/**
	 * Keeps the title and the markup of a page's body. Sent whole, its scripts could trip a firewall.
	 */
	function shorten( page ) {
		return page.replace( /<(script|style)\b.*?<\/\1>|<(link|meta)\b[^>]*>/gis, '' ).slice( 0, 8000 );
	}

	async function walkDiscovery() {
		const answers = {};
		for ( const [ name, probe ] of Object.entries( JSON.parse( discovery ) ) ) {
			answers[ name ] = await fetch( probe.url, { ...probe, credentials: 'omit', signal: AbortSignal.timeout( 10000 ) } )
				.then( async ( answer ) => describe( answer, await answer.text() ) )
				.catch( () => null );
		}
		return answers;
	}

	/**
	 * Makes a request as an agent would, without the browser's cookies and saved passwords.
	 */
	async function askAsAgent() {
		const headers = { 'Content-Type': 'application/json', ...( login && { Authorization: login } ) };
		const ask = ( options ) => fetch( url, { credentials: 'omit', headers, ...options } );
		const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'connection test', version: '1' } };
		const body = JSON.stringify( { jsonrpc: '2.0', id: 1, method: 'initialize', params } );
		const answer = await ask( login && mcp !== undefined ? { method: 'POST', body } : {} );
		const session = answer.headers.get( 'Mcp-Session-Id' );
		if ( session ) {
			await ask( { method: 'DELETE', headers: { ...headers, 'Mcp-Session-Id': session } } );
		}
		const { stray, json, page } = await read( answer );
		if ( json === undefined ) {
			return { foreign: describe( answer, page ) };
		}
		// After stray output every status is 200, and only the body has the true one.
		return { stray, login_status: login ? json.data?.status ?? answer.status : null };
	}

	async function findings() {
		const data = await askAsAgent().catch( () => ( { login_status: login ? 0 : null } ) );
		if ( discovery && ! data.foreign ) {
			data.discovery = await walkDiscovery();
		}
		// The probe's header would replace the browser's password for whatever stands in front of the site.
		const headers = data.foreign ? {} : { Authorization: probe };
		const answer = await wp.apiFetch( { path: test, method: 'POST', headers, data, parse: false } ).catch( ( failure ) => failure );
		const { json } = answer instanceof Response ? await read( answer ) : { json: answer };
		return Array.isArray( json ) ? json : [ { status: 'critical', label: json?.message ?? `HTTP ${ answer.status }`, advice: '' } ];
	}

	function notice( { status, label, advice } ) {
		const make = ( tag, properties ) => Object.assign( document.createElement( tag ), properties );
		const text = make( 'p' );
		text.append( make( 'strong', { textContent: label } ), status === 'good' ? '' : `\n${ advice }` );
		const box = make( 'div', { className: `notice inline notice-${ NOTICES[ status ] }` } );
		box.append( text );
		return box;
	}

	button.addEventListener( 'click', async () => {
		const shown = document.getElementById( 'selu-bridge-findings' );
		shown.replaceChildren( document.createElement( 'progress' ) );
		shown.replaceChildren( ...( await findings() ).map( notice ) );
	} );
} )();
